package dev.laggard.release;

import static java.lang.reflect.Modifier.isAbstract;
import static java.lang.reflect.Modifier.isFinal;
import static java.lang.reflect.Modifier.isProtected;
import static java.lang.reflect.Modifier.isPublic;
import static java.lang.reflect.Modifier.isStatic;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.ClassUtils;

/**
 * Describes classes as lines, each one thing that another program may rely on. A compatible change only adds lines,
 * except for new abstract methods, which {@link #broken} also finds. Inherited members are listed under each subtype,
 * so a member may move up to a supertype.
 */
final class PublicApi {
    private static final String EXTENSIBLE = " can be extended";
    private static final String REQUIRES = " requires ";
    private static final String PROTECTED = " (protected)";

    private PublicApi() {}

    static List<String> ofProduct() {
        return new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests()).importPackages("dev.laggard").stream()
                        .<Class<?>>map(JavaClass::reflect)
                        .filter(PublicApi::isPromised)
                        .flatMap(type -> describe(type).stream())
                        .toList();
    }

    /** What a program written against {@code released} would miss in {@code current}, or would have to add. */
    static List<String> broken(List<String> released, List<String> current) {
        Set<String> before = Set.copyOf(released);
        Set<String> now = Set.copyOf(current);
        Stream<String> gone = released.stream()
                .filter(line -> !line.contains(REQUIRES))
                .filter(line -> !now.contains(line) && !now.contains(line.replace(PROTECTED, "")))
                .map(line -> "gone: " + line);
        Stream<String> demanded = current.stream()
                .filter(line -> line.contains(REQUIRES) && !before.contains(line))
                .filter(line -> before.contains(line.substring(0, line.indexOf(REQUIRES)) + EXTENSIBLE))
                .map(line -> "new: " + line);
        return Stream.concat(gone, demanded).toList();
    }

    static List<String> describe(Class<?> type) {
        List<String> facts = new ArrayList<>();
        facts.add(type.isInterface() ? " is an interface" : " is a class");
        supertypes(type).filter(PublicApi::isPromised).forEach(parent -> facts.add(" is a " + name(parent)));
        visible(type.getDeclaredConstructors())
                .forEach(constructor -> facts.add(" has new" + signature(constructor) + access(constructor)));
        Stream.concat(Stream.of(type), supertypes(type).filter(PublicApi::isOurs))
                .forEach(owner -> {
                    visible(owner.getDeclaredFields()).forEach(field -> facts.add(" has " + describe(field)));
                    visible(owner.getDeclaredMethods())
                            .filter(method -> !isPromisedByALibrary(type, method))
                            .forEach(method -> facts.add(" has " + describe(method)));
                });
        if (isExtensible(type)) {
            facts.add(EXTENSIBLE);
            abstractMethods(type).forEach(method -> facts.add(REQUIRES + method.getName() + parameters(method)));
        }
        return facts.stream().distinct().map(fact -> name(type) + fact).toList();
    }

    private static boolean isPromised(Class<?> type) {
        boolean internal = List.of(type.getPackageName().split("\\.", -1)).contains("internal");
        return !internal
                && isVisible(type.getModifiers())
                && (type.getEnclosingClass() == null || isPromised(type.getEnclosingClass()));
    }

    private static boolean isOurs(Class<?> type) {
        return type.getName().startsWith("dev.laggard.");
    }

    /** An override such as {@code toString} may go: callers then get the library's. */
    private static boolean isPromisedByALibrary(Class<?> type, Method method) {
        return Stream.concat(supertypes(type), Stream.of(Object.class))
                .filter(parent -> !isOurs(parent))
                .flatMap(parent -> visible(parent.getDeclaredMethods()))
                .anyMatch(other -> other.getName().equals(method.getName())
                        && other.getReturnType() == method.getReturnType()
                        && Arrays.equals(other.getParameterTypes(), method.getParameterTypes()));
    }

    private static boolean isExtensible(Class<?> type) {
        boolean constructible = type.isInterface()
                || visible(type.getDeclaredConstructors()).findAny().isPresent();
        return constructible && !isFinal(type.getModifiers()) && !type.isSealed();
    }

    private static Stream<Method> abstractMethods(Class<?> type) {
        // getMethods leaves out what is overridden, but lists only public methods.
        return Stream.concat(Arrays.stream(type.getMethods()), Arrays.stream(type.getDeclaredMethods()))
                .filter(method -> isAbstract(method.getModifiers()));
    }

    private static Stream<Class<?>> supertypes(Class<?> type) {
        return Stream.concat(ClassUtils.getAllSuperclasses(type).stream(), ClassUtils.getAllInterfaces(type).stream())
                .filter(parent -> parent != Object.class);
    }

    private static <M extends Member> Stream<M> visible(M[] members) {
        return Arrays.stream(members).filter(member -> isVisible(member.getModifiers()) && !member.isSynthetic());
    }

    private static boolean isVisible(int modifiers) {
        return isPublic(modifiers) || isProtected(modifiers);
    }

    private static String describe(Field field) {
        return scope(field) + name(field.getGenericType()) + " " + field.getName() + access(field);
    }

    private static String describe(Method method) {
        return scope(method) + name(method.getGenericReturnType()) + " " + method.getName() + signature(method)
                + access(method);
    }

    private static String signature(Executable member) {
        List<String> checked = Arrays.stream(member.getExceptionTypes())
                .filter(thrown -> !RuntimeException.class.isAssignableFrom(thrown))
                .map(PublicApi::name)
                .sorted()
                .toList();
        return parameters(member) + (checked.isEmpty() ? "" : " throws " + String.join(", ", checked));
    }

    private static String parameters(Executable member) {
        return Arrays.stream(member.getGenericParameterTypes())
                .map(PublicApi::name)
                .collect(Collectors.joining(", ", "(", member.isVarArgs() ? "...)" : ")"));
    }

    private static String scope(Member member) {
        return isStatic(member.getModifiers()) ? "static " : "";
    }

    private static String access(Member member) {
        return isProtected(member.getModifiers()) ? PROTECTED : "";
    }

    private static String name(Type type) {
        return type.getTypeName().replaceAll("\\b(dev\\.laggard|java\\.lang|java\\.util)\\.", "");
    }
}

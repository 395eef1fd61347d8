package dev.laggard.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compiles two versions of a class, to show which changes the release check stops and which it lets through. */
class PublicApiTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            class A { public void m() {} }         | class A { void m() {} }                  | gone: A has void m()
            class A { public void m() {} }         | class A { protected void m() {} }        | gone: A has void m()
            class A { public static int f; }       | class A { public int f; }                | gone: A has static int f
            class A { protected int f; }           | class A {}                               | gone: A has int f (protected)
            class A {}                             | final class A {}                         | gone: A can be extended
            record A(int a) {}                     | record A(int a, int b) {}                | gone: A has new(int)
            enum A { X, Y }                        | enum A { X }                             | gone: A has static A Y
            class A implements Cloneable {}        | class A {}                               | gone: A is a Cloneable
            interface A {}                         | interface A { void m(); }                | new: A requires m()
            interface A {}                         | interface A extends Runnable {}          | new: A requires run()
            abstract class A {}                    | abstract class A { abstract void m(); }  | new: A requires m()
            interface A { void m(); }              | interface A { default void m() {} }      |
            interface A {}                         | interface A { default void m() {} }      |
            class A { protected void m() {} }      | class A { public void m() {} }           |
            class A { void m() {} }                | class A { public int f; }                |
            enum A { X }                           | enum A { W, X }                          |
            """)
    void findsJustTheChangesThatBreakAProgram(String before, String after, String expected) throws Exception {
        assertThat(PublicApi.broken(describe(before), describe(after)))
                .isEqualTo(expected == null ? List.of() : List.of(expected));
    }

    private List<String> describe(String source) throws IOException, ClassNotFoundException {
        Path classes = Files.createTempDirectory(folder, "version");
        Path file = Files.writeString(classes.resolve("A.java"), "package dev.laggard; public " + source);
        String[] arguments = {"-proc:none", "-cp", classes.toString(), "-d", classes.toString(), file.toString()};
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments))
                .isZero();
        try (var loader = new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
            return PublicApi.describe(loader.loadClass("dev.laggard.A"));
        }
    }
}

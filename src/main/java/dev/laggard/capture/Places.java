package dev.laggard.capture;

import dev.laggard.telemetry.Source;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Decides whose each file of one node's folder is. A file's own lines come first, then those of the same pid's other
 * file, then what all the folder's files agree on, then its place. So one process never splits in two.
 */
final class Places {
    private static final Pattern INSTANCE_ID = Pattern.compile("\\d{6,}");

    private final List<SampledFile> files;
    private final ReadLog log;
    private final String instance;
    private final Map<Long, Source> declaredByPid = new HashMap<>();
    private final String agreedWorkload;
    private final String agreedInstance;
    private final String agreedHost;
    private final String agreedScope;

    private record Folder(List<String> path, String instance) {}

    private Places(List<SampledFile> files, String byPlace, ReadLog log) {
        this.files = files;
        this.log = log;
        this.instance = byPlace.isEmpty() && isOneNode(files) ? log.folder() : byPlace;
        List<Source> naming = new ArrayList<>();
        for (SampledFile file : files) {
            Source declared = file.declared();
            if (namesNode(declared) || !declared.workload().equals(Sample.UNDECLARED)) {
                naming.add(declared);
                if (declared.pid() != Source.NO_PID) {
                    declaredByPid.putIfAbsent(declared.pid(), declared);
                }
            }
        }
        agreedWorkload = agreed(naming, Source::workload, Sample.UNDECLARED);
        // In a flat folder, a file that names no host may be from any.
        List<Source> here = instance.isEmpty() ? List.of() : naming;
        agreedInstance = agreed(here, Source::instance, Sample.UNDECLARED);
        agreedHost = agreedInstance.equals(Sample.UNDECLARED) ? "" : agreed(here, Source::host, "");
        agreedScope = agreed(here, Source::scope, "");
    }

    static List<PlacedFile> assign(List<SampledFile> files, ReadLog log) {
        Instances instances =
                new Instances(files.stream().map(SampledFile::found).toList());
        Map<Folder, List<SampledFile>> folders = new LinkedHashMap<>();
        for (SampledFile file : files) {
            Folder folder = new Folder(instances.nodeFolder(file.found()), instances.of(file.found()));
            folders.computeIfAbsent(folder, unused -> new ArrayList<>()).add(file);
        }
        List<PlacedFile> placed = new ArrayList<>();
        folders.forEach((folder, held) -> placed.addAll(new Places(held, folder.instance(), log).place()));
        if (placed.stream().noneMatch(file -> file.sample().hasTime())) {
            throw log.noTelemetry();
        }
        placed.forEach(file -> log.countFile(file.found().shown(), file.source().workload()));
        return placed;
    }

    /** One node's folder, given by itself, shows by a pulse that lists all of its processes. */
    private static boolean isOneNode(List<SampledFile> files) {
        Set<Long> listed = new HashSet<>();
        files.forEach(file -> listed.addAll(file.sample().pulsePids()));
        return !listed.isEmpty()
                && files.stream()
                        .allMatch(file -> !file.part()
                                && (file.declared().pid() == Source.NO_PID
                                        || listed.contains(file.declared().pid())));
    }

    private static String agreed(List<Source> sources, Function<Source, String> field, String undeclared) {
        List<String> values = sources.stream()
                .map(field)
                .filter(value -> !value.equals(Sample.UNDECLARED))
                .distinct()
                .limit(2)
                .toList();
        return values.size() == 1 ? values.get(0) : undeclared;
    }

    private static boolean namesNode(Source source) {
        return !source.instance().equals(Sample.UNDECLARED);
    }

    private List<PlacedFile> place() {
        List<PlacedFile> placed = new ArrayList<>();
        Map<ProcessKey, Ranks> ranks = new HashMap<>();
        for (SampledFile file : files) {
            Source source = sourceOf(file);
            if (source == null) {
                log.note(
                        "Skipped, as nothing says which node its lines are about",
                        file.found().shown());
                continue;
            }
            Ranks known = ranks.computeIfAbsent(ProcessKey.of(source), unused -> new Ranks());
            if (!namesNode(file.declared()) && known.conflictsWith(file.sample().ranks())) {
                source = setApart(source, PathNames.stem(file.found().name().text()));
            } else {
                known.addAll(file.sample().ranks());
            }
            placed.add(new PlacedFile(file.found(), file.sample(), source, file.part(), log));
        }
        return placed;
    }

    /** The number in two files' names was alike but no pid, since they hold different ranks. */
    private Source setApart(Source source, String name) {
        String node = instance.isEmpty() ? name : source.instance();
        return new Source(source.workload(), node, source.host(), name, source.pid(), source.facts(), source.labels());
    }

    private @Nullable Source sourceOf(SampledFile file) {
        Source own = file.declared();
        boolean isAboutNode = file.sample().hasTime() && file.sample().ranks().isEmpty() && own.pid() == Source.NO_PID;
        boolean isUnnamed = own.pid() == Source.NO_PID && own.scope().isEmpty() && !namesNode(own);
        long pid = isUnnamed && !isAboutNode ? file.found().name().pid() : own.pid();
        Source sibling = declaredByPid.get(pid);
        Source declared = sibling != null && mayBeOneProcess(own, sibling) ? completed(own, sibling) : own;
        String workload = first(declared.workload(), agreedWorkload, log.workload());
        String host = namesNode(declared) ? declared.host() : agreedHost;
        String scope =
                sibling == null && declared.scope().isEmpty() && !namesNode(own) ? agreedScope : declared.scope();
        String node = first(declared.instance(), agreedInstance, instance);
        if (node.equals(host) && INSTANCE_ID.matcher(instance).matches()) {
            // A host's name says nothing against the instance id that its folder has.
            node = instance;
        }
        if (node.isEmpty()) {
            if (isAboutNode) {
                return null;
            }
            node = processName(file, scope, pid);
        }
        return new Source(workload, node, host, scope, pid, declared.facts(), declared.labels());
    }

    private String processName(SampledFile file, String scope, long pid) {
        log.note("Nothing names a host, so findings name processes; a folder for each host would fix that", "");
        if (!scope.isEmpty()) {
            return pid == Source.NO_PID ? scope : scope + "/pid-" + pid;
        }
        return pid == Source.NO_PID ? PathNames.stem(file.found().name().text()) : "pid-" + pid;
    }

    private static boolean mayBeOneProcess(Source own, Source sibling) {
        return (!namesNode(own) || own.instance().equals(sibling.instance()))
                && (own.scope().isEmpty() || own.scope().equals(sibling.scope()));
    }

    private static Source completed(Source own, Source sibling) {
        return new Source(
                first(own.workload(), sibling.workload(), Sample.UNDECLARED),
                sibling.instance(),
                own.host().isEmpty() ? sibling.host() : own.host(),
                own.scope().isEmpty() ? sibling.scope() : own.scope(),
                sibling.pid(),
                merged(own.facts(), sibling.facts()),
                merged(own.labels(), sibling.labels()));
    }

    private static <K extends Comparable<K>> Map<K, String> merged(Map<K, String> own, Map<K, String> sibling) {
        if (own.isEmpty()) {
            return sibling;
        }
        Map<K, String> all = new TreeMap<>(sibling);
        all.putAll(own);
        return all;
    }

    private static String first(String best, String next, String otherwise) {
        if (!best.equals(Sample.UNDECLARED)) {
            return best;
        }
        return next.equals(Sample.UNDECLARED) ? otherwise : next;
    }
}

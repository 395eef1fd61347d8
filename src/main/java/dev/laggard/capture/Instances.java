package dev.laggard.capture;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The instance that a file's place suggests: its folder, or in a flat capture the HOST in its name. */
final class Instances {
    private final Map<List<String>, List<String>> nodeFolders = new HashMap<>();
    private final Set<String> clashing = new HashSet<>();
    private final boolean namesHoldHosts;

    Instances(List<TextFile> files) {
        files.forEach(file -> nodeFolders.put(file.folders(), file.folders()));
        namesHoldHosts = nodeFolders.size() == 1
                && files.stream().map(file -> file.name().host()).distinct().count() > 1;
        while (climb()) {
            // Each round leaves one level of INSTANCE/var/log behind.
        }
        Map<String, List<String>> holders = new HashMap<>();
        for (TextFile file : files) {
            List<String> folder = nodeFolder(file);
            if (!holders.computeIfAbsent(last(folder) + "/" + file.name().text(), unused -> folder)
                    .equals(folder)) {
                clashing.add(last(folder));
            }
        }
    }

    /** The file's instance, or empty if its place names none. */
    String of(TextFile file) {
        List<String> folder = nodeFolder(file);
        String host = file.name().host();
        if (folder.isEmpty() || (namesHoldHosts && !host.isEmpty())) {
            return host;
        }
        // rack1/node0 and rack2/node0 are two nodes if they hold files of the same name.
        return PathNames.printable(clashing.contains(last(folder)) ? String.join("/", folder) : last(folder));
    }

    List<String> nodeFolder(TextFile file) {
        return nodeFolders.getOrDefault(file.folders(), file.folders());
    }

    /** A name such as "logs" is no instance if it recurs, each time as the only folder in its parent. */
    private boolean climb() {
        Map<List<String>, Set<String>> children = new HashMap<>();
        Map<String, List<List<String>>> parents = new HashMap<>();
        for (List<String> folder : new HashSet<>(nodeFolders.values())) {
            if (!folder.isEmpty()) {
                children.computeIfAbsent(parent(folder), unused -> new HashSet<>())
                        .add(last(folder));
                parents.computeIfAbsent(last(folder), unused -> new ArrayList<>())
                        .add(parent(folder));
            }
        }
        Set<String> generic = new HashSet<>();
        parents.forEach((name, above) -> {
            if (above.size() > 1
                    && above.stream()
                            .allMatch(
                                    parent -> !parent.isEmpty() && Set.of(name).equals(children.get(parent)))) {
                generic.add(name);
            }
        });
        nodeFolders.replaceAll((given, folder) -> generic.contains(last(folder)) ? parent(folder) : folder);
        return !generic.isEmpty();
    }

    private static List<String> parent(List<String> folder) {
        return List.copyOf(folder.subList(0, folder.size() - 1));
    }

    private static String last(List<String> folder) {
        return folder.isEmpty() ? "" : folder.get(folder.size() - 1);
    }
}

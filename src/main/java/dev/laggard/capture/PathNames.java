package dev.laggard.capture;

import dev.laggard.telemetry.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Names for paths, workloads and people. */
final class PathNames {
    private static final Pattern PACKING =
            Pattern.compile("(?<=.)(?:\\.(?:gz|zst|zstd|xz|tar|tgz|tzst|txz|zip))+$", Pattern.CASE_INSENSITIVE);
    private static final Pattern EXTENSION = Pattern.compile("(?<=.)\\.[A-Za-z]{1,6}$");

    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cs}]");

    private PathNames() {}

    static String unpacked(String name) {
        return PACKING.matcher(name).replaceFirst("");
    }

    static String stem(String name) {
        return printable(EXTENSION.matcher(unpacked(name)).replaceFirst(""));
    }

    /** Names reach terminals and keys, where control characters do harm. */
    static String printable(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
                return CONTROL.matcher(text).replaceAll("?");
            }
        }
        return text;
    }

    static boolean isStandardInput(Path path) {
        return path.toString().equals("-");
    }

    static Path real(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException missing) {
            return path;
        }
    }

    /** A different name for each path: its last part, with as many of the folders above as it takes. */
    static List<String> workloads(List<Path> paths) {
        List<String> names = new ArrayList<>();
        paths.forEach(path -> names.add(workload(path)));
        int deepest = paths.stream()
                .mapToInt(path -> whole(path).getNameCount())
                .max()
                .orElse(0);
        for (int parts = 1; parts <= deepest; parts++) {
            Map<String, Integer> uses = new HashMap<>();
            names.forEach(name -> uses.merge(name, 1, Integer::sum));
            for (int i = 0; i < names.size(); i++) {
                Path path = whole(paths.get(i));
                int count = path.getNameCount();
                if (uses.getOrDefault(names.get(i), 0) > 1 && count >= parts) {
                    names.set(i, printable(path.subpath(count - parts, count).toString()));
                }
            }
        }
        return names;
    }

    private static String workload(Path path) {
        Path name = whole(path).getFileName();
        if (isStandardInput(path) || name == null) {
            return Source.DEFAULT_WORKLOAD;
        }
        String text = name.toString();
        if (Files.isDirectory(path)) {
            return printable(text);
        }
        // An archive is named after its folder, and that may have a dot in its name.
        boolean isArchive = text.matches("(?i).*\\.(tar|tgz|tzst|txz|zip)(\\.\\w+)?");
        return isArchive ? printable(unpacked(text)) : stem(text);
    }

    static Path whole(Path path) {
        return path.toAbsolutePath().normalize();
    }
}

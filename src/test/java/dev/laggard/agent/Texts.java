package dev.laggard.agent;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The project's own files, as text. */
final class Texts {
    private Texts() {}

    static String read(String file) throws IOException {
        return Files.readString(Path.of(file));
    }

    static String readAll(String... folders) throws IOException {
        StringBuilder text = new StringBuilder();
        for (String folder : folders) {
            try (Stream<Path> files = Files.walk(Path.of(folder))) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    text.append(Files.readString(file));
                }
            }
        }
        return text.toString();
    }

    static Set<String> matches(String regex, String text) {
        return new TreeSet<>(Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .toList());
    }

    static Map<String, String> variables(String text) throws IOException {
        Properties properties = new Properties();
        properties.load(new StringReader(text));
        Map<String, String> all = new HashMap<>();
        properties.stringPropertyNames().forEach(name -> all.put(name, properties.getProperty(name)));
        return all;
    }
}

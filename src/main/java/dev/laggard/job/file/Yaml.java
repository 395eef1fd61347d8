package dev.laggard.job.file;

import dev.laggard.settings.SettingException;
import dev.laggard.settings.UserException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/**
 * A place in a YAML document. Values stay text as written, so {@code no} and {@code 010} mean what their key says.
 *
 * @param path the keys that lead here, joined by dots
 * @param line of the last of those keys, from 1
 */
record Yaml(Node node, String origin, String path, int line, int depth) {
    private static final int MAX_DEPTH = 12;
    private static final Pattern TITLE = Pattern.compile("\\A(\\p{L}[^:\\n]*\\n|[=\\s]*\\n)++(?=[^:]*:)");

    static Yaml parse(String text, String origin) {
        List<Node> documents = new ArrayList<>();
        try {
            LoaderOptions options = new LoaderOptions();
            ParserImpl parser = new ParserImpl(new StreamReader(new StringReader(tidy(text))), options);
            for (Composer composer = new Composer(parser, new Resolver(), options); composer.checkNode(); ) {
                documents.add(composer.getNode());
            }
        } catch (MarkedYAMLException e) {
            // The exception quotes the line, which may hold a password, so it is not passed on.
            throw new UserException(origin + ":" + (e.getProblemMark().getLine() + 1) + ": " + explain(e));
        } catch (YAMLException e) {
            throw new UserException(origin + ": is not YAML: " + e.getMessage());
        }
        documents.removeIf(document -> document.getTag().equals(Tag.NULL));
        if (documents.size() != 1 || !(documents.get(0) instanceof MappingNode)) {
            throw new UserException(origin + ": expected one YAML document with the keys version, sources and sinks");
        }
        return new Yaml(documents.get(0), origin, "", 1, 0);
    }

    /** Drops a title, and keeps every line's number. */
    private static String tidy(String text) {
        String lines = text.replace("\r\n", "\n");
        Matcher title = TITLE.matcher(lines);
        if (title.lookingAt()) {
            lines = title.group().replaceAll("[^\\n]", "") + lines.substring(title.end());
        }
        // JSON may be indented with tabs, and never has one inside a string.
        return lines.stripLeading().startsWith("{") ? lines.replace('\t', ' ') : lines;
    }

    private static String explain(MarkedYAMLException e) {
        String problem = String.valueOf(e.getProblem());
        if (problem.contains("(TAB)")) {
            return "a tab is used to indent; YAML needs spaces";
        }
        String context = String.valueOf(e.getContext());
        if (problem.contains("alias") || context.contains("alias") || context.contains("anchor")) {
            return "an alias has no anchor; put quotes around a value that starts with * or &";
        }
        return "is not YAML: " + problem + (context.contains("flow") ? "; inside [ ] or { }, quote \"${NAME}\"" : "");
    }

    boolean isEmpty() {
        return node.getTag().equals(Tag.NULL);
    }

    boolean isMapping() {
        return node instanceof MappingNode;
    }

    boolean isList() {
        return node instanceof SequenceNode;
    }

    String text() {
        if (node instanceof ScalarNode scalar) {
            return scalar.getValue();
        }
        throw error("expected a single value");
    }

    List<Yaml> items() {
        if (node instanceof SequenceNode list) {
            List<Yaml> items = new ArrayList<>();
            list.getValue().forEach(item -> items.add(child(item, path + "[" + items.size() + "]", item)));
            return items;
        }
        if (isEmpty()) {
            return List.of();
        }
        throw error("expected a list, each item starting with '- '");
    }

    /** In the file's order. Keys merged in with {@code <<} give way to those written here. */
    Map<String, Yaml> fields() {
        Map<String, Yaml> fields = new LinkedHashMap<>();
        if (isEmpty()) {
            return fields;
        }
        if (!(node instanceof MappingNode mapping)) {
            throw error("expected names, each followed by a colon and its keys");
        }
        Set<String> written = new HashSet<>();
        for (NodeTuple tuple : mapping.getValue()) {
            Node key = tuple.getKeyNode();
            if (key.getTag().equals(Tag.MERGE)) {
                child(tuple.getValueNode(), path, key).fields().forEach(fields::putIfAbsent);
                continue;
            }
            String name = child(key, path, key).text();
            Yaml field = child(tuple.getValueNode(), path.isEmpty() ? name : path + "." + name, key);
            if (!written.add(name)) {
                throw field.error("given twice");
            }
            fields.put(name, field);
        }
        return fields;
    }

    private Yaml child(Node value, String childPath, Node mark) {
        if (depth >= MAX_DEPTH) {
            throw error("nested more than " + MAX_DEPTH + " deep");
        }
        return new Yaml(value, origin, childPath, mark.getStartMark().getLine() + 1, depth + 1);
    }

    SettingException error(String problem) {
        return new SettingException(origin + ":" + line + ": " + (path.isEmpty() ? "" : path + ": ") + problem);
    }
}

package dev.laggard.report;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Puts the styles, the scripts and the data in one file. Text from users is only ever inside the data, which the scripts
 * show as text; the page's content policy also forbids any other script, and every request.
 */
final class HtmlPage {
    private static final List<String> SCRIPTS = List.of(
            "text.js",
            "model.js",
            "charts.js",
            "timeline.js",
            "heatmap.js",
            "arrows.js",
            "evidence.js",
            "verdict.js",
            "page.js");
    private static final Pattern SLOT = Pattern.compile("\\{\\{(\\w+)}}");

    private HtmlPage() {}

    static String of(JsonNode data) {
        String script = charts() + "\n(() => {\n'use strict';\n"
                + SCRIPTS.stream().map(HtmlPage::resource).collect(Collectors.joining("\n")) + "})();\n";
        Map<String, String> slots = Map.of(
                "style", resource("page.css"),
                "script", script,
                "scriptHash", sha256(script),
                // No "<" in the data, so nothing in it can end its element.
                "data", data.toString().replace("<", "\\u003c"));
        return SLOT.matcher(resource("page.html"))
                .replaceAll(slot -> Matcher.quoteReplacement(slots.get(slot.group(1))));
    }

    private static String charts() {
        String version = resource("/META-INF/maven/org.webjars.npm/echarts/pom.properties")
                .lines()
                .filter(line -> line.startsWith("version="))
                .map(line -> line.substring("version=".length()))
                .findFirst()
                .orElseThrow();
        return resource("/META-INF/resources/webjars/echarts/" + version + "/dist/echarts.min.js");
    }

    private static String resource(String name) {
        try (InputStream in = HtmlPage.class.getResourceAsStream(name)) {
            if (in == null) {
                throw new IllegalStateException(name + " is not on the class path");
            }
            // A browser drops carriage returns before it checks the script's hash.
            return new String(in.readAllBytes(), StandardCharsets.UTF_8).replace("\r", "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String sha256(String text) {
        try {
            return Base64.getEncoder()
                    .encodeToString(MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }
}

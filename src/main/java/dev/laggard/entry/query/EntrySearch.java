package dev.laggard.entry.query;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.laggard.internal.TextInput;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CodingErrorAction;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Runs a query over files of entries. Like grep, it reports what it cannot read and goes on. */
public final class EntrySearch {
    private static final ObjectReader ARRAYS = new ObjectMapper().readerFor(JsonNode.class);
    private static final ObjectReader LINES = ARRAYS.with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    private static final int MAX_PROBLEMS_SHOWN = 10;

    private final Query query;
    private final Predicate<String> onMatch;
    private final Consumer<String> onProblem;
    private long matches;
    private long problems;
    private boolean wanted = true;

    /** @param onMatch takes an entry on one line, and says whether it wants more */
    public EntrySearch(Query query, Predicate<String> onMatch, Consumer<String> onProblem) {
        this.query = query;
        this.onMatch = onMatch;
        this.onProblem = onProblem;
    }

    /** Reads a path, or {@code standardInput} for "-". */
    public void read(String file, InputStream standardInput) {
        long before = problems;
        String name = file.equals("-") ? "standard input" : file;
        try (InputStream opened = file.equals("-") ? null : new FileInputStream(file)) {
            InputStream bytes = opened == null ? standardInput : opened;
            BufferedReader text = TextInput.reader(bytes, CodingErrorAction.REPLACE);
            if (startsArray(text)) {
                readArray(name, text);
            } else {
                readLines(name, text);
            }
        } catch (JsonProcessingException e) {
            problem(name + (e.getLocation() == null ? "" : ":" + e.getLocation().getLineNr()) + ": not JSON");
        } catch (IOException e) {
            problem("cannot read " + e.getMessage());
        }
        if (problems > Math.max(before, MAX_PROBLEMS_SHOWN)) {
            onProblem.accept(name + ": " + (problems - before) + " problems in all");
        }
    }

    public long matches() {
        return matches;
    }

    public boolean readEverything() {
        return problems == 0;
    }

    /** {@code gcloud logging read --format=json} writes an array. */
    private static boolean startsArray(BufferedReader text) throws IOException {
        text.mark(1);
        boolean array = text.read() == '[';
        text.reset();
        return array;
    }

    private void readArray(String name, BufferedReader text) throws IOException {
        JsonParser parser = ARRAYS.createParser(text);
        parser.nextToken();
        while (wanted && parser.nextToken() != JsonToken.END_ARRAY) {
            int line = parser.currentLocation().getLineNr();
            JsonNode entry = ARRAYS.readTree(parser);
            consider(entry, entry.toString(), name + ":" + line);
        }
        if (wanted && parser.nextToken() != null) {
            problem(name + ": there is more after the array");
        }
    }

    private void readLines(String name, BufferedReader text) throws IOException {
        long number = 0;
        for (String line; wanted && (line = text.readLine()) != null; ) {
            number++;
            try {
                if (!line.isBlank()) {
                    consider(LINES.readTree(line), line, name + ":" + number);
                }
            } catch (JsonProcessingException e) {
                problem(name + ":" + number + ": not JSON; expected one log entry a line");
            }
        }
    }

    private void consider(JsonNode entry, String text, String place) {
        if (!entry.isObject()) {
            problem(place + ": not a log entry, which is a JSON object");
        } else if (query.matches(entry)) {
            matches++;
            wanted = onMatch.test(text);
        }
    }

    private void problem(String problem) {
        if (++problems <= MAX_PROBLEMS_SHOWN) {
            onProblem.accept(problem);
        }
    }
}

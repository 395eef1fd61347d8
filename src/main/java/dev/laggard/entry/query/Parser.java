package dev.laggard.entry.query;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Reads a filter. Unlike in most languages, OR binds tighter than AND.
 *
 * <pre>
 * all         = any { ["AND"] any }
 * any         = term { "OR" term }
 * term        = ("NOT" | "-") term | "(" all ")" | leaf
 * restriction = value | path operator (value | "(" all ")")
 * </pre>
 *
 * A leaf is a restriction, except in parentheses after an operator, where it is a value for that field and operator.
 */
final class Parser {
    private static final int MAX_CHARS = 20_000;
    private static final int MAX_DEPTH = 100;
    private static final Set<String> KEYWORDS = Set.of("AND", "OR", "NOT");

    private interface Leaf extends Supplier<Predicate<JsonNode>> {}

    private final String text;
    private final FilterCursor cursor;
    private final List<String> warnings = new ArrayList<>();
    private int depth;

    Parser(String text) {
        this.text = text;
        this.cursor = new FilterCursor(text);
    }

    Query parse() {
        if (text.length() > MAX_CHARS) {
            throw cursor.error(MAX_CHARS, "a filter may have at most " + MAX_CHARS + " characters");
        }
        cursor.skipBlanks();
        Predicate<JsonNode> filter = cursor.atEnd() ? entry -> true : all(this::restriction);
        if (!cursor.atEnd()) {
            throw cursor.error(cursor.position(), "this ')' closes nothing");
        }
        return new Query(filter, warnings);
    }

    private Predicate<JsonNode> all(Leaf leaf) {
        List<Predicate<JsonNode>> parts = new ArrayList<>();
        do {
            parts.add(any(leaf));
        } while (cursor.takeKeyword("AND") || !(cursor.atEnd() || cursor.sees(")")));
        return entry -> parts.stream().allMatch(part -> part.test(entry));
    }

    private Predicate<JsonNode> any(Leaf leaf) {
        List<Predicate<JsonNode>> parts = new ArrayList<>();
        do {
            parts.add(term(leaf));
        } while (cursor.takeKeyword("OR"));
        return entry -> parts.stream().anyMatch(part -> part.test(entry));
    }

    private Predicate<JsonNode> term(Leaf leaf) {
        int start = cursor.skipBlanks();
        if (++depth > MAX_DEPTH) {
            throw cursor.error(start, "the filter is nested more than " + MAX_DEPTH + " deep");
        }
        Predicate<JsonNode> term;
        if (cursor.takeKeyword("NOT") || (!cursor.seesNegativeNumber() && cursor.take("-"))) {
            term = term(leaf).negate();
        } else {
            term = cursor.sees("(") ? group(leaf) : leaf.get();
        }
        depth--;
        return term;
    }

    private Predicate<JsonNode> group(Leaf leaf) {
        int start = cursor.position();
        cursor.take("(");
        Predicate<JsonNode> inner = all(leaf);
        if (!cursor.take(")")) {
            throw cursor.error(start, "this '(' is never closed");
        }
        return inner;
    }

    private Predicate<JsonNode> restriction() {
        int start = cursor.position();
        refuseKeyword("a comparison or a value");
        boolean quoted = cursor.sees("\"");
        List<String> path = path();
        String written = String.join(".", path);
        refuseFunction(start, written, quoted);
        cursor.skipBlanks();
        Optional<Operator> operator = operator();
        if (operator.isEmpty()) {
            return search(written, quoted);
        }
        Field field = located(start, () -> Field.of(path));
        Leaf value = () -> comparison(field, operator.get());
        cursor.skipBlanks();
        return cursor.sees("(") ? group(value) : value.get();
    }

    private Predicate<JsonNode> search(String value, boolean quoted) {
        String upper = value.toUpperCase(Locale.ROOT);
        if (!quoted && KEYWORDS.contains(upper)) {
            warnings.add("'" + value + "' is searched for as text; the operator is " + upper);
        }
        return FieldComparison.containing(value);
    }

    private List<String> path() {
        List<String> path = new ArrayList<>();
        do {
            boolean quoted = cursor.sees("\"");
            String segment = quoted ? cursor.quoted() : cursor.segment();
            if (!quoted && segment.isEmpty()) {
                throw cursor.expected(path.isEmpty() ? "a comparison or a value" : "a field name after '.'");
            }
            path.add(segment);
        } while (cursor.take("."));
        return path;
    }

    private Optional<Operator> operator() {
        for (Operator operator : Operator.values()) {
            if (cursor.take(operator.symbol())) {
                return Optional.of(operator);
            }
        }
        return Optional.empty();
    }

    private Predicate<JsonNode> comparison(Field field, Operator operator) {
        int start = cursor.position();
        String wanted = "a value after " + operator.symbol();
        refuseKeyword(wanted);
        boolean quoted = cursor.sees("\"");
        String value = quoted ? cursor.quoted() : cursor.word();
        if (!quoted && value.isEmpty()) {
            throw cursor.expected(wanted);
        }
        refuseFunction(start, value, quoted);
        if (!quoted && (cursor.sees(":") || cursor.sees("="))) {
            throw cursor.error(cursor.position(), "a value that holds this character needs double quotes");
        }
        return located(start, () -> FieldComparison.of(field, operator, value, quoted));
    }

    private void refuseKeyword(String wanted) {
        for (String keyword : KEYWORDS) {
            if (cursor.seesKeyword(keyword)) {
                throw cursor.error(cursor.position(), "expected " + wanted + ", found " + keyword);
            }
        }
    }

    private void refuseFunction(int start, String name, boolean quoted) {
        if (!quoted && cursor.sees("(")) {
            throw cursor.error(start, "the function " + name + "() is not supported");
        }
    }

    private <T> T located(int place, Supplier<T> step) {
        try {
            return step.get();
        } catch (IllegalArgumentException e) {
            throw cursor.error(place, String.valueOf(e.getMessage()));
        }
    }
}

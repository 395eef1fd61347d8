package dev.laggard.entry.query;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.laggard.internal.Times;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;

/** What {@code field operator value} means. The value takes the type of whatever the field holds. */
final class FieldComparison {
    private static final List<String> SEVERITIES =
            List.of("DEFAULT", "DEBUG", "INFO", "NOTICE", "WARNING", "ERROR", "CRITICAL", "ALERT", "EMERGENCY");
    private static final int SEVERITY_STEP = 100;
    private static final Pattern NUMBER = Pattern.compile("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?");

    private FieldComparison() {}

    /** Throws IllegalArgumentException for a value that the field or the operator cannot take. */
    static Predicate<JsonNode> of(Field field, Operator operator, String value, boolean quoted) {
        Predicate<JsonNode> test = test(field, operator, value, quoted);
        return entry -> field.anyValue(entry, test);
    }

    /** Whether any value in or under a node holds the text, in any case. */
    static Predicate<JsonNode> containing(String text) {
        String lower = lower(text);
        return node -> contains(node, lower);
    }

    private static boolean contains(JsonNode node, String lower) {
        if (node.isContainerNode()) {
            return node.valueStream().anyMatch(child -> contains(child, lower));
        }
        return !node.isNull() && lower(node.asText()).contains(lower);
    }

    private static Predicate<JsonNode> test(Field field, Operator operator, String value, boolean quoted) {
        if (!quoted && operator == Operator.HAS && value.equals("*")) {
            return node -> true;
        }
        if (operator.takesPattern()) {
            return pattern(field, operator, value);
        }
        if (!quoted && value.equals("NULL_VALUE")) {
            return node -> operator == Operator.NOT_EQUAL ? !node.isNull() : node.isNull() && operator.holds(0);
        }
        if (field.isSeverity()) {
            return severity(operator, value);
        }
        return field.isTime() ? time(operator, value) : untyped(operator, value);
    }

    private static Predicate<JsonNode> pattern(Field field, Operator operator, String value) {
        if (field.isSeverity() || field.isTime()) {
            throw new IllegalArgumentException(
                    operator.symbol() + " works on strings, and " + field.path().get(0) + " is not one");
        }
        try {
            Pattern pattern = Pattern.compile(value);
            return node -> node.isTextual() && pattern.matcher(node.textValue()).find() == operator.holds(0);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException("not an RE2 pattern: " + e.getDescription(), e);
        }
    }

    private static Predicate<JsonNode> severity(Operator operator, String value) {
        double wanted = rank(value)
                .orElseThrow(() -> new IllegalArgumentException(
                        "'" + value + "' is not a severity; they are " + String.join(", ", SEVERITIES)));
        return node -> rank(node.asText())
                .filter(rank -> operator.holds(order(rank, wanted)))
                .isPresent();
    }

    private static Optional<Double> rank(String severity) {
        int index = SEVERITIES.indexOf(severity.toUpperCase(Locale.ROOT));
        return index < 0 ? number(severity) : Optional.of((double) index * SEVERITY_STEP);
    }

    private static Predicate<JsonNode> time(Operator operator, String value) {
        Instant wanted = instant(value)
                .orElseThrow(() -> new IllegalArgumentException(
                        "'" + value + "' is not a time such as \"2026-12-23T04:28:31Z\" or \"2026-12-23\""));
        return node -> instant(node.asText())
                .filter(time -> operator.holds(time.compareTo(wanted)))
                .isPresent();
    }

    private static Optional<Instant> instant(String text) {
        try {
            return Optional.of(Times.parse(text.contains(":") ? text : text + "T00:00:00Z"));
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }

    private static Predicate<JsonNode> untyped(Operator operator, String value) {
        String lower = lower(value);
        Optional<Double> number = number(value);
        boolean isBoolean = lower.equals("true") || lower.equals("false");
        return node -> {
            if (node.isNumber()) {
                return number.isPresent() && operator.holds(order(node.doubleValue(), number.get()));
            }
            if (node.isBoolean()) {
                return isBoolean && operator.holds(node.asText().compareTo(lower));
            }
            if (operator == Operator.HAS) {
                return contains(node, lower);
            }
            return node.isTextual() && operator.holds(lower(node.textValue()).compareTo(lower));
        };
    }

    private static Optional<Double> number(String text) {
        return NUMBER.matches(text) ? Optional.of(Double.parseDouble(text)) : Optional.empty();
    }

    /** Adding zero makes -0 equal to 0. */
    private static int order(double left, double right) {
        return Double.compare(left + 0.0, right + 0.0);
    }

    private static String lower(String text) {
        return text.toLowerCase(Locale.ROOT);
    }
}

package dev.laggard.decode;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Reads JSON within the limits, and its values in whichever way a producer spelled them. Null means absent. */
final class JsonValues {
    private static final int NUMBER_CHARS = 64;
    private static final int LONG_DIGITS = 19;
    private static final BigDecimal EXACT_IN_A_DOUBLE = BigDecimal.valueOf(1L << 53);
    private static final ObjectReader READER = JsonMapper.builder(JsonFactory.builder()
                    .disable(JsonFactory.Feature.CHARSET_DETECTION)
                    .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(Limits.NESTING)
                            .maxTokenCount(Limits.TOKENS)
                            .maxNameLength(4 * Limits.VALUE_CHARS)
                            .maxNumberLength(NUMBER_CHARS)
                            .build())
                    .build())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build()
            .readerFor(JsonNode.class);

    private JsonValues() {}

    static JsonNode parse(byte[] bytes, int from, int to) {
        // Jackson pads the names that it remembers with this byte, and would take such a name for one of them.
        if (ByteCursor.indexOf((byte) 0xff, bytes, from, to) < to) {
            throw new Rejection("not valid JSON: the byte 0xff is not UTF-8");
        }
        try {
            return READER.readValue(bytes, from, to - from);
        } catch (JsonEOFException e) {
            throw new Rejection("the JSON is cut short");
        } catch (MismatchedInputException e) {
            throw new Rejection("more follows the JSON object; expected one object a line");
        } catch (StreamConstraintsException e) {
            throw new Rejection(
                    "the JSON is past a limit: " + e.getOriginalMessage().replaceAll(", from `.*`", ""));
        } catch (JsonProcessingException e) {
            String problem = String.valueOf(e.getOriginalMessage());
            throw new Rejection(
                    problem.startsWith("Unexpected end-of-input")
                            ? "the JSON is cut short"
                            : "not valid JSON: " + Rejection.excerpt(problem, 120));
        } catch (IOException | NumberFormatException e) {
            throw new Rejection("not valid JSON: " + Rejection.excerpt(String.valueOf(e.getMessage())));
        }
    }

    static boolean isAbsent(JsonNode value) {
        return value.isMissingNode() || value.isNull();
    }

    /** Protobuf's JSON form allows both spellings of a field. */
    static JsonNode either(JsonNode object, String camelCase, String snakeCase) {
        return object.hasNonNull(camelCase) ? object.path(camelCase) : object.path(snakeCase);
    }

    static long number(JsonNode object, String field, Range range) {
        return asNumber(object.path(field), field, range);
    }

    static long number(JsonNode object, String field, Range range, long ifAbsent) {
        return object.hasNonNull(field) ? number(object, field, range) : ifAbsent;
    }

    static long asNumber(JsonNode value, String field, Range range) {
        if (isAbsent(value)) {
            throw Rejection.missing(field);
        }
        try {
            return range.check(field, whole(value, range.allowsFractions()));
        } catch (NumberFormatException | ArithmeticException e) {
            throw range.refuse(field, show(value));
        }
    }

    static long parseNumber(String text, String field, Range range) {
        return asNumber(TextNode.valueOf(text), field, range);
    }

    /** Any number that fits a long, without its fraction. */
    static long asLong(JsonNode value, String field) {
        try {
            return whole(value, true);
        } catch (NumberFormatException | ArithmeticException e) {
            throw Rejection.of(field, show(value), "a 64-bit number");
        }
    }

    private static long whole(JsonNode value, boolean dropFraction) {
        if (value.isInt() || value.isLong()) {
            return value.longValue();
        }
        String text = value.asText().strip();
        if (text.length() > NUMBER_CHARS) {
            throw new NumberFormatException();
        }
        BigDecimal number = new BigDecimal(text);
        // Checked first, because rounding 1e999999999 would write out all its digits.
        if (number.scale() < -LONG_DIGITS || number.scale() > NUMBER_CHARS) {
            throw new ArithmeticException();
        }
        return number.setScale(0, dropFraction ? RoundingMode.FLOOR : RoundingMode.UNNECESSARY)
                .longValueExact();
    }

    static long hash(JsonNode value, String field) {
        if (isAbsent(value)) {
            throw Rejection.missing(field);
        }
        return Names.hash(field, asText(value, field).strip());
    }

    /** A string, or a number that serves as a name; empty if absent. */
    static String text(JsonNode object, String field) {
        return asText(object.path(field), field);
    }

    static String asText(JsonNode value, String field) {
        if (value.isContainerNode()) {
            throw Rejection.of(field, show(value), "a string");
        }
        if (!value.isFloatingPointNumber()) {
            return value.asText("");
        }
        if (value.decimalValue().abs().compareTo(EXACT_IN_A_DOUBLE) > 0) {
            throw Rejection.of(field, show(value), "a string: a floating-point number this large has lost digits");
        }
        try {
            return Long.toString(whole(value, false));
        } catch (NumberFormatException | ArithmeticException fraction) {
            return value.asText();
        }
    }

    static boolean flag(JsonNode object, String field) {
        JsonNode value = object.path(field);
        String text = asText(value, field);
        if (text.equalsIgnoreCase("true") || text.equals("1")) {
            return true;
        }
        if (text.isEmpty() || text.equalsIgnoreCase("false") || text.equals("0")) {
            return false;
        }
        throw Rejection.of(field, show(value), "true or false");
    }

    /** The array, which has no elements if it is absent. */
    static JsonNode asArray(JsonNode value, String field, int limit) {
        if (!isAbsent(value) && !value.isArray()) {
            throw Rejection.of(field, show(value), "an array");
        }
        requireAtMost(value, field, limit);
        return value;
    }

    /** The object, which has no fields if it is absent. */
    static JsonNode asObject(JsonNode value, String field, int limit) {
        if (!isAbsent(value) && !value.isObject()) {
            throw Rejection.of(field, show(value), "an object");
        }
        requireAtMost(value, field, limit);
        return value;
    }

    private static void requireAtMost(JsonNode value, String field, int limit) {
        if (value.size() > limit) {
            throw new Rejection(field + " has more than " + limit + " entries");
        }
    }

    private static String show(JsonNode value) {
        if (value.isContainerNode()) {
            return value.isArray() ? "an array" : "an object";
        }
        return value.isTextual() ? '"' + value.asText() + '"' : value.asText();
    }
}

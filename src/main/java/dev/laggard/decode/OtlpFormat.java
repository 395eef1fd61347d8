package dev.laggard.decode;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laggard.decode.OtlpExport.Point;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Reads an {@code ExportMetricsServiceRequest} in JSON: the Collector's {@code otlp_json} encoding.
 *
 * <p>It does not use {@code JsonFormat}, which takes twice as long or more and would lose a whole export to one bad
 * number. docs/performance.md has the figures.
 */
final class OtlpFormat implements LineFormat {
    private static final List<String> KINDS = List.of("gauge", "exponentialHistogram", "histogram", "sum", "summary");
    private static final int NO_RECORDED_VALUE = 1;

    @Override
    public boolean matches(JsonLine line) {
        return line.json().path("resourceMetrics").isArray();
    }

    @Override
    public Outcome read(JsonLine line, LineOutput out) {
        out.keepOtlp(line.json());
        throw new Rejection("OTLP metrics are read from Kafka or Pub/Sub, one export a message");
    }

    static void readRequest(JsonNode request, Consumer<OtlpExport> exports) {
        for (JsonNode resource : request.path("resourceMetrics")) {
            OtlpExport export = new OtlpExport(attributes(resource.path("resource")));
            for (JsonNode scope : resource.path("scopeMetrics")) {
                for (JsonNode metric : scope.path("metrics")) {
                    for (String kind : KINDS) {
                        readPoints(metric.path("name").asText(), kind, metric.path(kind), export);
                    }
                }
            }
            exports.accept(export);
        }
    }

    private static void readPoints(String metric, String kind, JsonNode data, OtlpExport export) {
        String temporality = data.path("aggregationTemporality").asText();
        boolean isDelta = temporality.equals("1") || temporality.endsWith("_DELTA");
        boolean isHistogram = kind.equals("histogram") || kind.equals("exponentialHistogram");
        for (JsonNode point : data.path("dataPoints")) {
            boolean hasValue = isHistogram
                    ? point.hasNonNull("sum")
                    : kind.equals("gauge") && (point.path("flags").intValue() & NO_RECORDED_VALUE) == 0;
            if (!hasValue || !OtlpExport.reads(metric)) {
                export.ignore(1);
                continue;
            }
            try {
                export.add(metric, point(point, isHistogram, isDelta));
            } catch (Rejection rejection) {
                export.reject(metric, rejection);
            }
        }
    }

    private static Point point(JsonNode point, boolean isHistogram, boolean isDelta) {
        String value = isHistogram ? "count" : point.has("asDouble") ? "asDouble" : "asInt";
        return new Point(
                attributes(point),
                number(point, "startTimeUnixNano"),
                number(point, "timeUnixNano"),
                number(point, value),
                point.path("sum").asDouble(Double.NaN),
                isDelta);
    }

    private static long number(JsonNode point, String field) {
        return point.hasNonNull(field) ? JsonValues.asLong(point.path(field), field) : 0;
    }

    private static Map<String, String> attributes(JsonNode owner) {
        Map<String, String> attributes = new HashMap<>();
        for (JsonNode pair : owner.path("attributes")) {
            // An AnyValue has one field, named for its type.
            for (JsonNode value : pair.path("value")) {
                attributes.put(pair.path("key").asText(), value.asText(""));
            }
        }
        return attributes;
    }
}

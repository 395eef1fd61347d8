package dev.laggard.simulate;

import dev.laggard.settings.Durations;
import dev.laggard.settings.UserException;
import dev.laggard.simulate.Fault.Amount;
import dev.laggard.simulate.Fault.Target;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** A fault as text: {@code TYPE:key=value,key=value}. */
final class FaultSyntax {
    private final String text;
    private final Fault.Type type;
    private final Map<String, String> values = new HashMap<>();

    private FaultSyntax(String text, Fault.Type type) {
        this.text = text;
        this.type = type;
    }

    static Fault parse(String text) {
        String[] parts = text.split(":", 2);
        String label = parts[0].strip().toLowerCase(Locale.ROOT).replace('_', '-');
        Fault.Type type = Arrays.stream(Fault.Type.values())
                .filter(known -> known.label().equals(label))
                .findFirst()
                .orElseThrow(() -> new UserException("fault '" + text + "': unknown type; expected one of "
                        + Arrays.stream(Fault.Type.values())
                                .map(Fault.Type::label)
                                .collect(Collectors.joining(", "))));
        return new FaultSyntax(text, type).read(parts.length > 1 ? parts[1] : "");
    }

    static String format(Fault fault) {
        Fault.Type type = fault.type();
        List<String> pairs = new ArrayList<>();
        if (type.target != Target.JOB) {
            pairs.add(key(type.target) + "=" + fault.target());
        }
        if (type.amount != Amount.NONE) {
            pairs.add(key(type.amount) + "=" + plain(fault.amount()) + (type.amount == Amount.SECONDS ? "s" : ""));
        }
        pairs.add("at=" + plain(fault.at()) + "s");
        if (fault.until() != Double.POSITIVE_INFINITY) {
            pairs.add("until=" + plain(fault.until()) + "s");
        }
        Fault.Rhythm rhythm = fault.rhythm();
        if (rhythm.hasBursts()) {
            pairs.add("every=" + plain(rhythm.every()) + "s,lasting=" + plain(rhythm.lasting()) + "s");
        }
        if (rhythm.oneStepIn() != 1) {
            pairs.add("one-step-in=" + rhythm.oneStepIn());
        }
        return type.label() + ":" + String.join(",", pairs);
    }

    private static String plain(double value) {
        return Double.isFinite(value)
                ? BigDecimal.valueOf(value)
                        .setScale(3, RoundingMode.HALF_UP)
                        .stripTrailingZeros()
                        .toPlainString()
                : String.valueOf(value);
    }

    private static String key(Target target) {
        return target == Target.RANK ? "rank" : "node";
    }

    private static String key(Amount amount) {
        return amount == Amount.SECONDS ? "for" : amount.name().toLowerCase(Locale.ROOT);
    }

    private Fault read(String pairs) {
        for (String pair : pairs.isBlank() ? new String[0] : pairs.split(",", -1)) {
            String[] sides = pair.split("=", 2);
            if (sides.length < 2 || values.put(sides[0].strip(), sides[1].strip()) != null) {
                throw problem("'" + pair + "' is not a new key=value");
            }
        }
        int target = type.target == Target.JOB ? 0 : whole(key(type.target));
        double amount = switch (type.amount) {
            case FACTOR -> number(key(type.amount));
            case SECONDS -> seconds(key(type.amount));
            case COUNT -> whole(key(type.amount));
            case NONE -> 0;
        };
        double at = values.containsKey("at") ? seconds("at") : 0;
        double until = type.canEnd && values.containsKey("until") ? seconds("until") : Double.POSITIVE_INFINITY;
        Fault fault = new Fault(type, target, amount, at, until);
        if (type.canBeIntermittent() && (values.containsKey("every") || values.containsKey("lasting"))) {
            fault = fault.bursts(seconds("every"), seconds("lasting"));
        }
        if (type.canBeIntermittent() && values.containsKey("one-step-in")) {
            fault = fault.oneStepIn(whole("one-step-in"));
        }
        if (!values.isEmpty()) {
            throw problem("it takes no '" + String.join("' or '", values.keySet()) + "'");
        }
        return fault;
    }

    private String take(String key) {
        String value = values.remove(key);
        if (value == null) {
            throw problem("'" + key + "' is missing");
        }
        return value;
    }

    private int whole(String key) {
        String value = take(key);
        if (!value.matches("\\d{1,9}")) {
            throw problem(key + " '" + value + "' is not a whole number");
        }
        return Integer.parseInt(value);
    }

    private double number(String key) {
        String value = take(key);
        if (!value.matches("\\d{1,9}(\\.\\d{1,9})?")) {
            throw problem(key + " '" + value + "' is not a number");
        }
        return Double.parseDouble(value);
    }

    private double seconds(String key) {
        String value = take(key);
        try {
            return Durations.micros(Durations.parse(value)) / 1e6;
        } catch (IllegalArgumentException e) {
            throw problem(key + " " + e.getMessage());
        }
    }

    private UserException problem(String cause) {
        double amount = type.amount == Amount.FACTOR ? 1.5 : 2;
        Fault example = new Fault(type, 1, amount, 60, type.canEnd ? 120 : Double.POSITIVE_INFINITY);
        return new UserException("fault '" + text + "': " + cause + "; write it like " + example);
    }
}

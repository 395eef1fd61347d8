package dev.laggard.entry.cost;

import dev.laggard.settings.Durations;
import dev.laggard.settings.Setting;
import dev.laggard.settings.Settings;
import dev.laggard.settings.WorkloadSettings;
import dev.laggard.verdict.Finding;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/** Turns lost time into money: what it costs to rent the job's machines for that long. */
public final class Prices {
    private static final double MAX_PRICE = 1e9;
    private static final double HOUR = 3_600.0 * Durations.SECOND;

    private static final Setting<Double> GPU_HOUR = price("price.gpu-hour", "The price of one GPU for an hour.");
    private static final Setting<Double> NODE_HOUR =
            price("price.node-hour", "The price of one node for an hour, on top of price.gpu-hour.");
    private static final Setting<String> CURRENCY =
            Setting.text("price.currency", "USD", "The currency of price.gpu-hour and price.node-hour.");
    private static final Setting<String> CLUSTER_FILE = Setting.text(
            "price.golem.cluster-file",
            "",
            "A Ray on Golem cluster file, which gives the price.golem keys that are not set.");
    static final Setting<Double> START =
            price("price.golem.start", "GLM to start one node. Any Golem price replaces the GPU and node prices.");
    static final Setting<Double> ENV_HOUR = price("price.golem.env-hour", "GLM for each hour that a node is up.");
    static final Setting<Double> CPU_HOUR = price("price.golem.cpu-hour", "GLM for each hour that a CPU computes.");
    static final Setting<Integer> CPUS = Setting.whole("price.golem.cpus", 1, 1, 65_536, "The CPUs of one node.");
    static final Setting<Double> CPU_LOAD =
            Setting.number("price.golem.cpu-load", 1, 0, 1, "The mean load of each CPU.");

    public static final List<Setting<?>> SETTINGS =
            List.of(GPU_HOUR, NODE_HOUR, CURRENCY, CLUSTER_FILE, START, ENV_HOUR, CPU_HOUR, CPUS, CPU_LOAD);

    private final double gpuHour;
    private final double nodeHour;
    private final double nodeStart;
    private final String currency;

    private Prices(double gpuHour, double nodeHour, double nodeStart, String currency) {
        this.gpuHour = gpuHour;
        this.nodeHour = nodeHour;
        this.nodeStart = nodeStart;
        this.currency = currency;
    }

    private static Setting<Double> price(String key, String meaning) {
        return Setting.number(key, 0, 0, MAX_PRICE, meaning);
    }

    /** It reads no file, since it runs on TaskManagers: pass settings that went through {@link #resolve}. */
    public static Prices of(Settings settings) {
        if (!settings.get(CLUSTER_FILE).isEmpty()) {
            throw new IllegalStateException(CLUSTER_FILE.key() + " was not read before the job was built");
        }
        double start = settings.get(START);
        double hour = settings.get(ENV_HOUR) + settings.get(CPUS) * settings.get(CPU_HOUR) * settings.get(CPU_LOAD);
        return start + hour > 0
                ? new Prices(0, hour, start, "GLM")
                : new Prices(settings.get(GPU_HOUR), settings.get(NODE_HOUR), 0, settings.get(CURRENCY));
    }

    /**
     * Replaces each cluster file that the settings name with the prices in it.
     *
     * @param directory what a relative name is relative to
     */
    public static WorkloadSettings resolve(WorkloadSettings settings, Path directory) {
        return new WorkloadSettings(
                resolve(settings.base(), directory),
                settings.rules().stream()
                        .map(rule -> new WorkloadSettings.Rule(
                                rule.pattern(), resolve(rule.settings(), directory), rule.job()))
                        .toList());
    }

    private static Settings resolve(Settings settings, Path directory) {
        String name = settings.get(CLUSTER_FILE);
        if (name.isEmpty()) {
            return settings;
        }
        return GolemClusterFile.read(directory.resolve(name))
                .overriddenBy(settings)
                .overriddenBy(Settings.of(SETTINGS, Map.of(CLUSTER_FILE.key(), "")));
    }

    /** Empty when no price is set. */
    public OptionalDouble money(Finding.Cost cost) {
        if (gpuHour + nodeHour + nodeStart == 0) {
            return OptionalDouble.empty();
        }
        double hours = cost.lostMicros() / HOUR;
        double starts = hours > 0 ? nodeStart * cost.nodes() : 0;
        return OptionalDouble.of(starts + hours * (gpuHour * cost.gpus() + nodeHour * cost.nodes()));
    }

    public String currency() {
        return currency;
    }
}

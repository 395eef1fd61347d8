package dev.laggard.judge;

import dev.laggard.judge.internal.model.Thresholds;
import dev.laggard.settings.Setting;
import dev.laggard.settings.Settings;
import java.time.Duration;
import java.util.List;

/** The judge's settings for one workload. */
public final class JudgeSettings {
    public static final Setting<Duration> STALL_TIMEOUT = Thresholds.STALL_TIMEOUT;
    public static final Setting<Duration> STARTUP_TIMEOUT = Thresholds.STARTUP_TIMEOUT;
    public static final Setting<Duration> FORGET_AFTER = Thresholds.FORGET_AFTER;
    public static final List<Setting<?>> ALL = Thresholds.ALL;

    private final Thresholds thresholds;

    public JudgeSettings(Settings settings) {
        thresholds = new Thresholds(settings);
    }

    Thresholds thresholds() {
        return thresholds;
    }
}

package dev.laggard.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkloadSettingsTest {
    @ParameterizedTest
    @CsvSource({
        "slurm-*, slurm-4711, true",
        "slurm-*, slurm-, true",
        "slurm-*, my-slurm-1, false",
        "slurm-?, slurm-12, false",
        "*?, ab, true",
        "*?, '', false",
        "*a*b, xaxab, true",
        "a.b, axb, false",
        "Slurm-*, slurm-1, false",
        "ns/*, ns/a/b, true"
    })
    void aPatternMatchesTheWholeName(String pattern, String workload, boolean matches) {
        assertThat(new WorkloadSettings.Rule(pattern, Settings.DEFAULTS).matches(workload, Map.of()))
                .isEqualTo(matches);
    }
}

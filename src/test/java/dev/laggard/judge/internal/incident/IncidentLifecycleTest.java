package dev.laggard.judge.internal.incident;

import static dev.laggard.settings.Durations.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laggard.verdict.Action;
import dev.laggard.verdict.Confidence;
import dev.laggard.verdict.Finding;
import dev.laggard.verdict.Kind;
import dev.laggard.verdict.Suspect;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IncidentLifecycleTest {
    /**
     * One word a second. A node's name is a stall verdict on it, with "!" if it advises a drain; "-" is no verdict.
     * Incidents are due again after three seconds. Each entry is shown as its second, state and incident.
     */
    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "no verdict writes nothing,           - - -,     ''",
        "an unchanged verdict is not news,    a a a,     1 OPEN #1",
        "it is repeated when due,             a a a a a, 1 OPEN #1; 4 ONGOING #1",
        "another culprit is news,             a b b,     1 OPEN #1; 2 ONGOING #1",
        "stronger advice is news,             a a! a!,   1 OPEN #1; 2 ONGOING #1",
        "news puts the repeat off,            a a b b b, 1 OPEN #1; 3 ONGOING #1",
        "it clears once,                      a - -,     1 OPEN #1; 2 CLEARED #1",
        "a verdict after that is a new one,   a - a,     1 OPEN #1; 2 CLEARED #1; 3 OPEN #2"
    })
    void entries(String name, String verdicts, String expected) {
        List<Finding> findings = play(verdicts);

        List<String> ids = findings.stream()
                .map(finding -> finding.incident().id())
                .distinct()
                .toList();
        assertThat(findings.stream()
                        .map(finding -> finding.time() / SECOND + " "
                                + finding.incident().state() + " #"
                                + (ids.indexOf(finding.incident().id()) + 1))
                        .collect(Collectors.joining("; ")))
                .isEqualTo(expected);
    }

    @Test
    void anIncidentKeepsItsStartAndClearsAsAnAllClearThatNamesNobody() {
        List<Finding> findings = play("a b -");

        assertThat(findings).extracting(finding -> finding.incident().start()).containsOnly(SECOND);
        assertThat(findings).extracting(Finding::victims).containsExactly(3, 3, 0);
        assertThat(findings.get(2).kind()).isEqualTo(Kind.NO_HANG);
        assertThat(findings.get(2).nodes()).isEmpty();
    }

    private static List<Finding> play(String verdicts) {
        Incidents incidents = new Incidents();
        List<Finding> findings = new ArrayList<>();
        long now = 0;
        for (String word : verdicts.split(" ", -1)) {
            now += SECOND;
            FindingBuffer buffer = new FindingBuffer("w", now);
            var lifecycle = new IncidentLifecycle(incidents, new Subject(1, Finding.Context.NONE, 4), buffer);
            lifecycle.update(Kind.STALLED_RANK, word.equals("-") ? null : stall(word, now));
            lifecycle.repeat(3 * SECOND);
            findings.addAll(buffer.findings());
        }
        return findings;
    }

    private static Verdict stall(String word, long now) {
        Action action = word.endsWith("!") ? Action.DRAIN : Action.RESTART;
        var node =
                new Suspect(word.substring(0, 1), "", "", "", "", List.of(), null, action, Confidence.HIGH, List.of());
        return Verdict.note(Kind.STALLED_RANK, now, Action.RESTART, "Stalled.", List.of(), "Restart.")
                .naming(List.of(node));
    }
}

package dev.laggard.judge.internal.hang;

import dev.laggard.verdict.Confidence;

/** Some processes left first, and the rest outlived them. */
final class CrashRule implements HangRule {
    @Override
    public Outcome evaluate(Situation situation) {
        Departures departures = situation.departures();
        Confidence confidence = departures.crashConfidence();
        return confidence == null
                ? Outcome.NOT_APPLICABLE
                : Outcome.hung(
                        HangText.crash(departures, confidence, situation.tick().now()));
    }
}

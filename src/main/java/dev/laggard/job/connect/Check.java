package dev.laggard.job.connect;

/**
 * One thing that {@code doctor} looked at.
 *
 * @param remedy how to fix it. A check that passed and yet has one is a warning
 */
public record Check(String subject, boolean passed, String detail, String remedy) {
    public static Check passed(String subject, String detail) {
        return new Check(subject, true, detail, "");
    }

    public static Check failed(String subject, String detail, String remedy) {
        return new Check(subject, false, detail, remedy);
    }
}

package dev.laggard.transport.kafka;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.utils.Time;

/** A broker's wall clock that starts in the past, so that a test can fill a real log with an hour in seconds. */
public final class BrokerClock implements Time {
    private static final int SLOW_MOTION = 20;

    private long pinned;
    private int slowness = 1;

    private long since = System.nanoTime();

    public BrokerClock(Duration behind) {
        pinned = System.currentTimeMillis() - behind.toMillis();
    }

    public LocalBroker startBroker(Path directory) {
        return LocalBroker.start(directory, Map.of(), this);
    }

    /**
     * The clock creeps on from there, so that a pause of the test's machine leaves no gap in the log. It cannot stand
     * still, since the broker's own timers use it. It never passes the real time.
     */
    public synchronized void set(long epochMillis) {
        pinned = epochMillis;
        since = System.nanoTime();
        slowness = SLOW_MOTION;
    }

    /** From now on it tells the real time. */
    public synchronized void catchUp() {
        set(System.currentTimeMillis());
        slowness = 1;
    }

    @Override
    public synchronized long milliseconds() {
        return Math.min(System.currentTimeMillis(), pinned + (System.nanoTime() - since) / 1_000_000 / slowness);
    }

    @Override
    public long nanoseconds() {
        return System.nanoTime();
    }

    @Override
    public void sleep(long millis) {
        Time.SYSTEM.sleep(millis);
    }

    @Override
    public void waitObject(Object monitor, Supplier<Boolean> condition, long deadline) throws InterruptedException {
        Time.SYSTEM.waitObject(monitor, condition, deadline - milliseconds() + System.currentTimeMillis());
    }
}

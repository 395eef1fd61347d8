package dev.laggard.transport.google;

import com.google.api.gax.grpc.GrpcCallContext;
import com.google.api.gax.retrying.RetrySettings;
import com.google.api.gax.rpc.UnaryCallable;
import io.grpc.Status;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes calls to one target. The clients' own retries are off, since they differ by method, leave out
 * RESOURCE_EXHAUSTED, and would hide an outage from the source.
 */
final class Calls {
    static final Duration WRITE_TIMEOUT = Duration.ofSeconds(30);
    static final Duration CHECK_TIMEOUT = Duration.ofSeconds(15);

    private static final Logger LOG = LoggerFactory.getLogger(Calls.class);
    private static final long FIRST_PAUSE_MILLIS = 100;
    private static final long MAX_PAUSE_MILLIS = 15_000;
    private static final Set<Status.Code> PASSING = EnumSet.of(
            Status.Code.UNAVAILABLE,
            Status.Code.INTERNAL,
            Status.Code.DEADLINE_EXCEEDED,
            Status.Code.RESOURCE_EXHAUSTED,
            Status.Code.ABORTED,
            Status.Code.CANCELLED,
            Status.Code.UNKNOWN);

    private final Target target;
    private final Duration retryFor;

    Calls(Target target, Duration retryFor) {
        this.target = target;
        this.retryFor = retryFor;
    }

    /** A call that did not succeed. Its cause holds the server's details. */
    static final class Failure extends IOException {
        private static final long serialVersionUID = 1;

        Failure(Target target, Throwable cause) {
            super(target.name() + ": " + Target.describe(Status.fromThrowable(cause)), cause);
        }

        Status status() {
            return Status.fromThrowable(this);
        }
    }

    static boolean mayPass(Status status) {
        return PASSING.contains(status.getCode());
    }

    <Q, R> R once(UnaryCallable<Q, R> method, Q request, Duration timeout) throws Failure, InterruptedException {
        RetrySettings single = RetrySettings.newBuilder()
                .setLogicalTimeout(timeout)
                .setMaxAttempts(1)
                .build();
        Future<R> call = method.futureCall(
                request,
                GrpcCallContext.createDefault().withRetrySettings(single).withRetryableCodes(Set.of()));
        try {
            return call.get();
        } catch (ExecutionException e) {
            throw new Failure(target, e);
        } finally {
            call.cancel(true);
        }
    }

    /** Repeats the call while its failure may pass. Any other is a Misconfiguration, or a Failure of this request. */
    <Q, R> R untilAnswered(UnaryCallable<Q, R> method, Q request) throws IOException, InterruptedException {
        BackOff backOff = new BackOff();
        while (true) {
            try {
                return once(method, request, WRITE_TIMEOUT);
            } catch (Failure failure) {
                target.requireConfigured(failure.status());
                if (!mayPass(failure.status())) {
                    throw failure;
                }
                backOff.pauseAfter(failure);
            }
        }
    }

    BackOff backOff() {
        return new BackOff();
    }

    /** The pauses between the tries of one request. */
    final class BackOff {
        private final long start = System.nanoTime();
        private long millis = FIRST_PAUSE_MILLIS;

        /** Throws once it has tried for long enough, so that the job goes back to its last checkpoint. */
        void pauseAfter(Failure failure) throws IOException, InterruptedException {
            if (System.nanoTime() - start >= retryFor.toNanos()) {
                throw new IOException(failure.getMessage() + " (tried for " + retryFor.toSeconds() + " s)");
            }
            LOG.warn("{}; trying again", failure.getMessage());
            Thread.sleep(ThreadLocalRandom.current().nextLong(millis / 2, millis));
            millis = Math.min(2 * millis, MAX_PAUSE_MILLIS);
        }
    }
}

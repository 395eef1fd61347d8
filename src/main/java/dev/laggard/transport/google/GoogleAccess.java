package dev.laggard.transport.google;

import com.google.api.gax.core.CredentialsProvider;
import com.google.api.gax.core.FixedCredentialsProvider;
import com.google.api.gax.core.NoCredentialsProvider;
import com.google.api.gax.grpc.GrpcTransportChannel;
import com.google.api.gax.rpc.FixedTransportChannelProvider;
import com.google.api.gax.rpc.StubSettings;
import com.google.auth.oauth2.GoogleCredentials;
import dev.laggard.settings.UserException;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * How to reach one of Google's services.
 *
 * @param endpoint empty for Google's own; HOST:PORT for another, with TLS and credentials; http://HOST:PORT for an
 *     emulator, with neither
 * @param metadataServer whether the application default credentials may come from the metadata server
 */
public record GoogleAccess(String endpoint, boolean metadataServer) implements Serializable {
    private static final String PLAIN = "http://";
    private static final int MAX_RESPONSE_BYTES = 64 << 20;

    /** Follows PUBSUB_EMULATOR_HOST, which Google's Java client ignores. */
    public GoogleAccess orPubSubEmulator(Map<String, String> environment) {
        String emulator = environment.getOrDefault("PUBSUB_EMULATOR_HOST", "");
        if (!endpoint.isEmpty() || emulator.isEmpty()) {
            return this;
        }
        return new GoogleAccess(emulator.startsWith(PLAIN) ? emulator : PLAIN + emulator, false);
    }

    /** Points a client's settings here, and returns what to run after the client is closed. */
    Runnable configure(StubSettings.Builder<?, ?> client) {
        if (endpoint.startsWith(PLAIN)) {
            ManagedChannel channel = Grpc.newChannelBuilder(
                            "dns:///" + endpoint.substring(PLAIN.length()), InsecureChannelCredentials.create())
                    .proxyDetector(address -> null)
                    .maxInboundMessageSize(MAX_RESPONSE_BYTES)
                    .build();
            client.setCredentialsProvider(NoCredentialsProvider.create());
            client.setTransportChannelProvider(
                    FixedTransportChannelProvider.create(GrpcTransportChannel.create(channel)));
            return channel::shutdownNow;
        }
        requireSomewhereToLook(System.getenv(), Path.of(System.getProperty("user.home")));
        client.setCredentialsProvider(applicationDefaults());
        if (!endpoint.isEmpty()) {
            client.setEndpoint(endpoint);
        }
        return () -> {};
    }

    /** Google's search ends at the metadata server, so it starts only if it will stop at a file or may go on. */
    void requireSomewhereToLook(Map<String, String> environment, Path home) {
        Path gcloud = Path.of(environment.getOrDefault("CLOUDSDK_CONFIG", home + "/.config/gcloud"));
        boolean inFile =
                !environment.getOrDefault("GOOGLE_APPLICATION_CREDENTIALS", "").isEmpty()
                        || Files.isRegularFile(gcloud.resolve("application_default_credentials.json"));
        if (!inFile && !metadataServer) {
            throw noCredentials("no credentials file was found");
        }
    }

    private static CredentialsProvider applicationDefaults() {
        try {
            return FixedCredentialsProvider.create(GoogleCredentials.getApplicationDefault()
                    .createScoped("https://www.googleapis.com/auth/cloud-platform"));
        } catch (IOException e) {
            throw noCredentials(String.valueOf(e.getMessage()));
        }
    }

    private static UserException noCredentials(String cause) {
        return new Misconfiguration(
                "no Google credentials: " + cause,
                "On Compute Engine or GKE, set metadata-server: true. Elsewhere set GOOGLE_APPLICATION_CREDENTIALS,"
                        + " or run: gcloud auth application-default login");
    }
}

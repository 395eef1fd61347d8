package dev.laggard.agent;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.api.client.http.javanet.NetHttpTransport;
import com.google.auth.Credentials;
import com.google.auth.http.HttpTransportFactory;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.auth.oauth2.ServiceAccountCredentials;
import dev.laggard.settings.UserException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** Pub/Sub's REST API, which passes proxies and networks that allow nothing but HTTPS. */
final class PubSubDestination implements Destination {

    /** Of a server's error, which may be a proxy's whole page. */
    private static final int MAX_QUOTED_CHARS = 300;

    private static final Duration PUBLISH_TIMEOUT = Duration.ofSeconds(30);

    private static final String SCOPE = "https://www.googleapis.com/auth/pubsub";
    private static final URI TOKEN_SERVER = URI.create("https://oauth2.googleapis.com");

    /** Pub/Sub's limit for one request. */
    private static final int MAX_MESSAGES = 1000;

    private final String project;
    private final AgentOptions options;
    private final @Nullable Credentials credentials;
    private final HttpClient signals;
    private final HttpClient latency;

    PubSubDestination(String project, AgentOptions options, Map<String, String> environment) {
        if (!project.matches("[a-z0-9][a-z0-9.:-]*")) {
            throw new UserException("--pubsub: '" + project + "' is not a project id; name the topic with --topic");
        }
        Http.requireUrl("--pubsub-endpoint", options.pubsubEndpoint);
        this.project = project;
        this.options = options;
        this.credentials = credentials(options, environment);
        InetSocketAddress proxy = Http.proxyFor(options.pubsubEndpoint, environment);
        this.signals = Http.client(ProxySelector.of(proxy));
        this.latency = Http.client(ProxySelector.of(proxy));
    }

    private static @Nullable Credentials credentials(AgentOptions options, Map<String, String> environment) {
        String choice = options.credentials;
        if (choice == null) {
            throw new UserException("--pubsub needs --credentials: a service account's key file, default (which may"
                    + " ask the metadata server), or none (for the emulator)");
        }
        if (choice.equals("none")) {
            return null;
        }
        if (!Http.isPrivate(options.pubsubEndpoint)) {
            throw new UserException("--pubsub-endpoint: credentials are sent only over https, or to this machine");
        }
        try {
            return choice.equals("default") ? defaultCredentials(environment) : serviceAccount(Path.of(choice));
        } catch (IOException | IllegalArgumentException e) {
            throw new UserException("--credentials " + choice + ": " + Log.cause(e), e);
        }
    }

    /** It signs its own tokens, so Pub/Sub is the only address that the node must reach. */
    private static Credentials serviceAccount(Path key) throws IOException {
        try (InputStream in = Files.newInputStream(key)) {
            return ServiceAccountCredentials.fromStream(in)
                    .createWithUseJwtAccessWithScope(true)
                    .createScoped(SCOPE);
        }
    }

    /** A token from the metadata server must not be fetched through a proxy, and one for a key file must. */
    private static Credentials defaultCredentials(Map<String, String> environment) throws IOException {
        InetSocketAddress proxy = Http.proxyFor(TOKEN_SERVER, environment);
        boolean proxied = proxy != null && environment.containsKey("GOOGLE_APPLICATION_CREDENTIALS");
        HttpTransportFactory transport = () -> new NetHttpTransport.Builder()
                .setProxy(proxied ? new Proxy(Proxy.Type.HTTP, proxy) : Proxy.NO_PROXY)
                .build();
        return GoogleCredentials.getApplicationDefault(transport).createScoped(SCOPE);
    }

    @Override
    public void send(Lane lane, List<OutgoingMessage> batch) throws IOException, InterruptedException {
        for (int from = 0; from < batch.size(); from += MAX_MESSAGES) {
            publish(lane, batch.subList(from, Math.min(batch.size(), from + MAX_MESSAGES)));
        }
    }

    private void publish(Lane lane, List<OutgoingMessage> batch) throws IOException, InterruptedException {
        ObjectNode body = Lines.JSON.createObjectNode();
        ArrayNode messages = body.putArray("messages");
        for (OutgoingMessage outgoing : batch) {
            messages.addObject().put("data", gzip(outgoing.body()));
        }
        String topic = URLEncoder.encode(options.topicOf(lane), StandardCharsets.UTF_8);
        URI uri = options.pubsubEndpoint.resolve("/v1/projects/" + project + "/topics/" + topic + ":publish");
        HttpRequest.Builder request = HttpRequest.newBuilder(uri)
                .header("Content-Type", "application/json")
                .header("User-Agent", "laggard-agent")
                .POST(HttpRequest.BodyPublishers.ofByteArray(Lines.JSON.writeValueAsBytes(body)));
        if (credentials != null) {
            credentials.getRequestMetadata(uri).forEach((name, all) -> all.forEach(one -> request.header(name, one)));
        }
        Http.Answer answer = Http.ask(lane == Lane.SIGNALS ? signals : latency, request, PUBLISH_TIMEOUT);
        if (answer.status() != 200) {
            throw new IOException("HTTP " + answer.status() + " " + errorOf(answer.body()));
        }
        if (Lines.parse(answer.body()).path("messageIds").size() != batch.size()) {
            throw new IOException("the answer is not Pub/Sub's: it has no id for each message");
        }
    }

    private static String errorOf(String body) {
        String message = Lines.parse(body).path("error").path("message").asText(body);
        return message.substring(0, Math.min(message.length(), MAX_QUOTED_CHARS));
    }

    private static byte[] gzip(byte[] bytes) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream(bytes.length / 4);
        try (GZIPOutputStream out = new QuickGzip(packed)) {
            out.write(bytes);
        }
        return packed.toByteArray();
    }

    @Override
    public String describe() {
        return "Pub/Sub topic projects/" + project + "/topics/" + options.topic + " at " + options.pubsubEndpoint;
    }

    private static final class QuickGzip extends GZIPOutputStream {
        QuickGzip(ByteArrayOutputStream out) throws IOException {
            super(out, 16 * 1024);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }
}

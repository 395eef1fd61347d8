package dev.laggard.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.util.JsonFormat;
import com.google.pubsub.v1.PublishRequest;
import dev.laggard.settings.UserException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PubSubTest {
    private static final OutgoingMessage MESSAGE =
            new OutgoingMessage("w", "", "latency-1.txt", Rig.text(0, 50).getBytes(UTF_8));

    /** Strictly, by Google's own definition of the request. */
    private static PublishRequest parse(Loopback.Request request) {
        try {
            PublishRequest.Builder builder = PublishRequest.newBuilder();
            JsonFormat.parser().merge(request.body(), builder);
            return builder.build();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Http.Answer accept(Loopback.Request request) {
        int count = parse(request).getMessagesCount();
        return count > 1000
                ? new Http.Answer(400, "too many messages")
                : new Http.Answer(200, "{\"messageIds\":" + Collections.nCopies(count, "\"1\"") + "}");
    }

    static KeyPair writeKey(Path file, String tokenServer) throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        KeyPair pair = generator.generateKeyPair();
        String encoded =
                Base64.getMimeEncoder().encodeToString(pair.getPrivate().getEncoded());
        String label = "PRIVATE KEY";
        ObjectNode key = Lines.JSON
                .createObjectNode()
                .put("type", "service_account")
                .put("client_id", "1")
                .put("client_email", "agent@example.invalid")
                .put("private_key_id", "k")
                .put("token_uri", tokenServer)
                .put("private_key", "-----BEGIN " + label + "-----\n" + encoded + "\n-----END " + label + "-----\n");
        Files.writeString(file, key.toString());
        return pair;
    }

    private static Destination open(
            String endpoint, String credentials, Map<String, String> environment, String... more) {
        List<String> flags =
                new ArrayList<>(List.of("--pubsub", "p", "--pubsub-endpoint", endpoint, "--credentials", credentials));
        flags.addAll(List.of(more));
        return Rig.options(flags.toArray(String[]::new)).openDestination("node-1", environment);
    }

    @Test
    void publishesGzipToEachLanesTopicWithinTheLimits() throws Exception {
        try (Loopback server = new Loopback(PubSubTest::accept)) {
            Destination pubsub = open(server.url(), "none", Map.of(), "--signal-topic", "beats");
            pubsub.send(Lane.LATENCY, List.of(MESSAGE));
            pubsub.send(
                    Lane.SIGNALS, Collections.nCopies(1001, new OutgoingMessage("w", "", "node.txt", Lines.tick())));

            assertThat(server.requests)
                    .extracting(request -> request.uri().getPath().replace("/v1/projects/p/topics/", ""))
                    .containsExactly("laggard-telemetry:publish", "beats:publish", "beats:publish");
            assertThat(new GZIPInputStream(parse(server.requests.get(0))
                            .getMessages(0)
                            .getData()
                            .newInput()))
                    .hasBinaryContent(MESSAGE.body());
            assertThat(server.requests.get(0).headers().containsKey("Authorization"))
                    .isFalse();
        }
    }

    @Test
    void aKeyFileSignsItsOwnTokenAndAsksNoOtherServer(@TempDir Path dir) throws Exception {
        try (Loopback server = new Loopback(PubSubTest::accept)) {
            KeyPair pair = writeKey(dir.resolve("key.json"), server.url() + "/token");
            open(server.url(), dir.resolve("key.json").toString(), Map.of()).send(Lane.SIGNALS, List.of(MESSAGE));

            assertThat(server.requests).hasSize(1);
            List<String> token = List.of(server.requests
                    .get(0)
                    .headers()
                    .getFirst("Authorization")
                    .substring(7)
                    .split("\\."));
            Signature signature = Signature.getInstance("SHA256withRSA");
            signature.initVerify(pair.getPublic());
            signature.update((token.get(0) + "." + token.get(1)).getBytes(UTF_8));
            assertThat(signature.verify(Base64.getUrlDecoder().decode(token.get(2))))
                    .isTrue();
            JsonNode claims = Lines.JSON.readTree(Base64.getUrlDecoder().decode(token.get(1)));
            assertThat(claims.path("scope").asText()).isEqualTo("https://www.googleapis.com/auth/pubsub");
        }
    }

    @Test
    void aRefusalIsQuotedAndAPortalsPageIsNotAnAcknowledgement() throws Exception {
        try (Loopback refusing =
                        new Loopback(request -> new Http.Answer(403, "{\"error\":{\"message\":\"Not authorized\"}}"));
                Loopback portal = new Loopback(request -> new Http.Answer(200, "<html>Sign in</html>"))) {
            assertThatThrownBy(open(refusing.url(), "none", Map.of())::probe).hasMessage("HTTP 403 Not authorized");
            assertThatThrownBy(open(portal.url(), "none", Map.of())::probe).hasMessageContaining("not Pub/Sub's");
        }
    }

    @Test
    void readsTheUsualProxyVariables() {
        URI google = URI.create("https://pubsub.example.invalid");

        assertThat(Http.proxyFor(google, Map.of("HTTPS_PROXY", "http://squid:3128/"))
                        .getHostString())
                .isEqualTo("squid");
        assertThat(Http.proxyFor(google, Map.of("https_proxy", "squid:3128", "NO_PROXY", "a, .example.invalid")))
                .isNull();
        assertThat(Http.proxyFor(google, Map.of("HTTP_PROXY", "http://squid:3128")))
                .isNull();
        assertThatThrownBy(() -> Http.proxyFor(google, Map.of("HTTPS_PROXY", "http://me:secret@squid:3128")))
                .isInstanceOf(UserException.class)
                .hasMessageContaining("HTTPS_PROXY")
                .hasMessageNotContaining("secret");
    }

    @Test
    void credentialsNeverTravelInTheClear() {
        assertThatThrownBy(() -> open("http://pubsub.example.invalid", "key.json", Map.of()))
                .hasMessageContaining("only over https");
    }
}

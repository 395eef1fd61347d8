package dev.laggard.metrics;

import io.prometheus.metrics.exporter.httpserver.HTTPServer;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.URL;
import java.nio.charset.StandardCharsets;

/** Serves gauges at {@code /metrics}. */
public final class MetricsServer implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 5_000;
    private static final int MAX_PROBE_BYTES = 1 << 20;

    private final HTTPServer server;

    public MetricsServer(String host, int port, Gauges gauges) throws IOException {
        // Not the default registry, which would outlive a restart of the job.
        PrometheusRegistry registry = new PrometheusRegistry();
        registry.register(gauges);
        server = HTTPServer.builder()
                .inetAddress(InetAddress.getByName(host))
                .port(port)
                .registry(registry)
                .buildAndStart();
    }

    /** Whether what holds the port is a server like this one. */
    public static boolean isAt(String host, int port) {
        try {
            InetAddress address = InetAddress.getByName(host);
            String target = (address.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : address).getHostAddress();
            URL url = new URL("http", target, port, "/metrics?name%5B%5D=" + Metric.LAG.series());
            HttpURLConnection connection = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
            connection.setInstanceFollowRedirects(false);
            connection.setConnectTimeout(TIMEOUT_MILLIS);
            connection.setReadTimeout(TIMEOUT_MILLIS);
            try (InputStream in = connection.getInputStream()) {
                return new String(in.readNBytes(MAX_PROBE_BYTES), StandardCharsets.UTF_8)
                        .contains("\n" + Metric.LAG.series() + " ");
            }
        } catch (IOException e) {
            return false;
        }
    }

    int port() {
        return server.getPort();
    }

    @Override
    public void close() {
        server.close();
    }
}

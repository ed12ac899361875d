package postrider.destination.http;

import org.apache.hc.client5.http.impl.DefaultConnectionKeepAliveStrategy;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.DefaultHttpClientConnectionOperator;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.client5.http.impl.routing.DefaultRoutePlanner;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.pool.PoolConcurrencyPolicy;
import org.apache.hc.core5.pool.PoolReusePolicy;
import org.apache.hc.core5.util.TimeValue;
import postrider.runtime.settings.Mode;
import postrider.runtime.settings.Settings;

/** The HTTP clients, with all their automatic behaviour turned off. */
final class Connections {
  /** A function has 1,024 file descriptors. The pool closes idle connections to stay below this. */
  private static final int MAX_CONNECTIONS = 400;

  /** This is short, because a connection can die unnoticed while the function is frozen. */
  private static final TimeValue MAX_IDLE = TimeValue.ofSeconds(20);

  /** This client reuses a connection, but only for the same name and address. */
  final CloseableHttpClient pooled;

  /** This client always opens a new connection. */
  final CloseableHttpClient fresh;

  Connections(Settings settings) {
    var tls = new Handshake(settings.trustedRoots());
    // Locally all senders share one process and one pool. On AWS each would have its own.
    int maxConnections =
        settings.mode() == Mode.DEPLOYED
            ? MAX_CONNECTIONS
            : 10 * (settings.senders() + settings.slowSenders());
    pooled =
        client(tls, maxConnections)
            .setKeepAliveStrategy(
                (response, context) -> {
                  TimeValue offered =
                      DefaultConnectionKeepAliveStrategy.INSTANCE.getKeepAliveDuration(
                          response, context);
                  return TimeValue.isPositive(offered) ? offered.min(MAX_IDLE) : MAX_IDLE;
                })
            .build();
    fresh =
        client(tls, maxConnections)
            .setConnectionReuseStrategy((request, response, context) -> false)
            .build();
  }

  void close() {
    pooled.close(CloseMode.IMMEDIATE);
    fresh.close(CloseMode.IMMEDIATE);
  }

  private static HttpClientBuilder client(Handshake tls, int maxConnections) {
    var pool =
        new PoolingHttpClientConnectionManager(
            new DefaultHttpClientConnectionOperator(
                proxy -> new EarlyReplySocket(),
                null,
                null,
                scheme -> scheme.equals("https") ? tls : null),
            PoolConcurrencyPolicy.STRICT,
            PoolReusePolicy.LIFO,
            TimeValue.NEG_ONE_MILLISECOND,
            ManagedHttpClientConnectionFactory.builder()
                .http1Config(Http1Config.custom().setMaxLineLength(ReplyHead.MAX_BYTES).build())
                .responseParserFactory(config -> ReplyHead::readStatus)
                .build());
    pool.setMaxTotal(maxConnections);
    pool.setDefaultMaxPerRoute(maxConnections);
    return HttpClients.custom()
        .setConnectionManager(pool)
        .setRequestExecutor(new HttpCall.RequestExecutor())
        .setRoutePlanner(new DefaultRoutePlanner(null))
        .disableRedirectHandling()
        .disableAutomaticRetries()
        .disableCookieManagement()
        .disableContentCompression()
        .disableAuthCaching()
        .disableConnectionState();
  }
}

package postrider.sender.http;

import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.DefaultConnectionKeepAliveStrategy;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.impl.routing.DefaultRoutePlanner;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.DefaultHostnameVerifier;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.core5.http.ContentLengthStrategy;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpMessage;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.DefaultContentLengthStrategy;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.util.TimeValue;
import postrider.core.settings.TrustedRoots;

/** The HTTP clients, with everything that they would do of their own accord turned off. */
final class Connections {
  /** A function has 1,024 descriptors. The pool closes idle connections to stay below this. */
  private static final int MOST_CONNECTIONS = 400;

  /** Short, because a connection can die without a word while the function is frozen. */
  private static final TimeValue IDLE = TimeValue.ofSeconds(20);

  private final CloseableHttpClient pooled;
  private final CloseableHttpClient fresh;

  Connections(TrustedRoots roots) {
    SSLContext tls = TrustedRoots.context(new ExplainingTrust(roots.trustManager()));
    pooled =
        client(tls)
            .setKeepAliveStrategy(
                (response, context) -> {
                  TimeValue offered =
                      DefaultConnectionKeepAliveStrategy.INSTANCE.getKeepAliveDuration(
                          response, context);
                  return TimeValue.isPositive(offered) ? offered.min(IDLE) : IDLE;
                })
            .build();
    fresh = client(tls).setConnectionReuseStrategy((request, response, context) -> false).build();
  }

  /** Reuses a connection, and only ever for the same name and address. */
  CloseableHttpClient pooled() {
    return pooled;
  }

  /** Always opens a new connection. */
  CloseableHttpClient fresh() {
    return fresh;
  }

  void close() {
    pooled.close(CloseMode.IMMEDIATE);
    fresh.close(CloseMode.IMMEDIATE);
  }

  private static HttpClientBuilder client(SSLContext tls) {
    var pool =
        PoolingHttpClientConnectionManagerBuilder.create()
            .setTlsSocketStrategy(
                new DefaultClientTlsStrategy(
                    tls, HostnameVerificationPolicy.CLIENT, new DefaultHostnameVerifier()))
            .setConnectionFactory(
                ManagedHttpClientConnectionFactory.builder()
                    .http1Config(
                        Http1Config.custom()
                            .setMaxLineLength(32_768)
                            .setMaxHeaderCount(200)
                            .build())
                    .incomingContentLengthStrategy(Connections::bodyLength)
                    .build())
            .setDefaultConnectionConfig(
                ConnectionConfig.custom()
                    .setValidateAfterInactivity(TimeValue.ofSeconds(1))
                    .build())
            .setMaxConnTotal(MOST_CONNECTIONS)
            .setMaxConnPerRoute(MOST_CONNECTIONS)
            .build();
    return HttpClients.custom()
        .setConnectionManager(pool)
        .setRoutePlanner(new DefaultRoutePlanner(null))
        .disableRedirectHandling()
        .disableAutomaticRetries()
        .disableCookieManagement()
        .disableContentCompression()
        .disableAuthCaching()
        .disableConnectionState();
  }

  /** The status alone decides, so a reply whose framing is broken still has one. */
  private static long bodyLength(HttpMessage reply) {
    try {
      return DefaultContentLengthStrategy.INSTANCE.determineLength(reply);
    } catch (HttpException e) {
      return ContentLengthStrategy.UNDEFINED;
    }
  }
}

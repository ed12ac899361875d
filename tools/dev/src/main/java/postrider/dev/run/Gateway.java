package postrider.dev.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.amazonaws.services.lambda.runtime.events.APIGatewayV2HTTPEvent;
import com.amazonaws.services.lambda.runtime.events.APIGatewayV2HTTPResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Instant;
import java.util.Base64;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.bootstrap.HttpServer;
import org.apache.hc.core5.http.impl.bootstrap.ServerBootstrap;
import org.apache.hc.core5.http.impl.io.DefaultBHttpServerConnectionFactory;
import org.apache.hc.core5.http.impl.io.DefaultClassicHttpRequestFactory;
import org.apache.hc.core5.http.impl.io.DefaultHttpRequestParserFactory;
import org.apache.hc.core5.http.io.SocketConfig;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.apache.hc.core5.io.CloseMode;
import postrider.runtime.settings.BadSetting;

/**
 * Plays API Gateway: HTTP in, payload format 2.0 out. The JDK's own server will not do, since it
 * refuses a path such as {@code /projects/a|b} before any handler sees it.
 */
public final class Gateway implements AutoCloseable {
  private final Function<APIGatewayV2HTTPEvent, APIGatewayV2HTTPResponse> function;
  private static final Http1Config LIMITS =
      Http1Config.custom().setMaxLineLength(65_536).setMaxHeaderCount(200).build();

  /**
   * The library's own factory takes the first segment for a host if the path starts with two
   * slashes.
   */
  private static final class AsGiven extends DefaultClassicHttpRequestFactory {
    @Override
    public ClassicHttpRequest newHttpRequest(String method, String target) {
      return new BasicClassicHttpRequest(method, "/") {
        @Override
        public String getPath() {
          return target;
        }
      };
    }
  }

  private final String host;
  private final HttpServer server;
  private final ReadWriteLock calls = new ReentrantReadWriteLock();

  /** Listens on any free loopback port. */
  public Gateway(Function<APIGatewayV2HTTPEvent, APIGatewayV2HTTPResponse> function) {
    this(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), function);
  }

  Gateway(
      InetSocketAddress address,
      Function<APIGatewayV2HTTPEvent, APIGatewayV2HTTPResponse> function) {
    this.host =
        (address.getAddress().isAnyLocalAddress()
                ? InetAddress.getLoopbackAddress()
                : address.getAddress())
            .getHostAddress();
    this.function = function;
    this.server =
        ServerBootstrap.bootstrap()
            .setLocalAddress(address.getAddress())
            .setListenerPort(address.getPort())
            .setCanonicalHostName("localhost")
            .setSocketConfig(
                SocketConfig.custom()
                    .setSoReuseAddress(true)
                    .setTcpNoDelay(true)
                    .setBacklogSize(512)
                    .build())
            .setConnectionFactory(
                DefaultBHttpServerConnectionFactory.builder()
                    .http1Config(LIMITS)
                    .requestParserFactory(
                        new DefaultHttpRequestParserFactory(LIMITS, null, new AsGiven()))
                    .build())
            .setRequestRouter((request, context) -> this::handle)
            .create();
    try {
      server.start();
    } catch (IOException e) {
      throw new BadSetting(
          "POSTRIDER_PORT",
          "is "
              + address.getPort()
              + ", which cannot be listened on at "
              + address.getHostString()
              + ": "
              + e.getMessage());
    }
  }

  public URI url() {
    return URI.create(
        "http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + server.getLocalPort());
  }

  private void handle(ClassicHttpRequest request, ClassicHttpResponse response, HttpContext context)
      throws IOException {
    var client =
        (InetSocketAddress) HttpCoreContext.cast(context).getEndpointDetails().getRemoteAddress();
    APIGatewayV2HTTPEvent event =
        GatewayEvents.of(request, client.getAddress().getHostAddress(), Instant.now());
    if (!calls.readLock().tryLock()) {
      throw new IOException("The API is closed");
    }
    try {
      APIGatewayV2HTTPResponse reply = function.apply(event);
      response.setCode(reply.getStatusCode());
      reply.getHeaders().forEach(response::addHeader);
      if (reply.getBody() != null) {
        response.setEntity(
            new ByteArrayEntity(
                reply.getIsBase64Encoded()
                    ? Base64.getDecoder().decode(reply.getBody())
                    : reply.getBody().getBytes(UTF_8),
                null));
      }
    } finally {
      calls.readLock().unlock();
    }
  }

  /** Lets the calls under way finish, and takes no more. */
  @Override
  public void close() {
    calls.writeLock().lock();
    server.close(CloseMode.IMMEDIATE);
  }
}

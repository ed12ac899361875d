package postrider.verifier;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Executors;

public final class Example {
  public static void main(String[] args) throws IOException {
    var verifier = new Verifier("timestamped", System.getenv("WEBHOOK_SECRET"), "BusinessMode");
    int port = Integer.parseInt(System.getenv().getOrDefault("PORT", "0"));
    var server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(receive(verifier, exchange), -1);
          }
        });
    server.setExecutor(Executors.newCachedThreadPool());
    server.start();
    System.out.println("listening on 127.0.0.1:" + server.getAddress().getPort());
  }

  private static int receive(Verifier verifier, HttpExchange exchange) throws IOException {
    byte[] body = exchange.getRequestBody().readNBytes(262_145);
    if (body.length > 262_144) {
      return 413;
    }
    try {
      var headers = exchange.getRequestHeaders();
      verifier.verify(body, headers, Instant.now(), Duration.ofMinutes(5), Duration.ofMinutes(1));
    } catch (Verifier.Refused refused) {
      System.err.println("refused " + refused.getMessage());
      return 401;
    }
    // Store the event here, before you answer.
    System.out.println("verified " + body.length + " bytes");
    return 204;
  }

  private Example() {}
}

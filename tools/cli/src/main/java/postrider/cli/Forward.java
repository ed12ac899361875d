package postrider.cli;

import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import postrider.client.Stop;
import postrider.core.Refusal;
import postrider.core.destination.HttpHosts;
import postrider.core.destination.HttpUrl;

/** The app on this machine to which {@code listen} forwards requests. */
final class Forward {
  private static final Pattern NOT_FORWARDED =
      Pattern.compile("(?i)host|content-length|connection|expect|upgrade|transfer-encoding");

  private final URI url;
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  Forward(String text) {
    url =
        local(
            text.replaceFirst("^:?(?=\\d+([/?]|$))", "localhost:")
                .replaceFirst("^(?!\\w+://)", "http://"));
  }

  private static URI local(String url) {
    try {
      if (!HttpUrl.parse(url, HttpHosts.LOOPBACK).tls()) {
        return new URI(url).parseServerAuthority();
      }
    } catch (Refusal | URISyntaxException e) {
      // The error below covers this too.
    }
    throw new Stop(
        Stop.USAGE,
        "--forward must be a port or a plain HTTP address on this machine, such as 3000 or localhost:3000/webhooks.");
  }

  /** Returns the app's status. */
  int send(Map<String, List<String>> headers, byte[] body)
      throws IOException, InterruptedException {
    try {
      return send(url, headers, body);
    } catch (ConnectException refused) {
      if (!url.getHost().equalsIgnoreCase("localhost")) {
        throw refused;
      }
      // The JDK tries only 127.0.0.1, and Node's dev servers often listen on ::1 alone.
      return send(URI.create(url.toString().replaceFirst("(?i)localhost", "[::1]")), headers, body);
    }
  }

  private int send(URI to, Map<String, List<String>> headers, byte[] body)
      throws IOException, InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(to)
            .timeout(Duration.ofSeconds(30))
            .POST(HttpRequest.BodyPublishers.ofByteArray(body));
    headers.forEach(
        (name, values) -> {
          if (!NOT_FORWARDED.matcher(name).matches()) {
            values.forEach(value -> request.header(name, value));
          }
        });
    return client.send(request.build(), HttpResponse.BodyHandlers.discarding()).statusCode();
  }

  @Override
  public String toString() {
    return url.toString();
  }
}

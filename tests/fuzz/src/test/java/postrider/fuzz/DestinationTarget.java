package postrider.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import postrider.core.destination.HttpHosts;
import postrider.core.destination.HttpUrl;

/** An accepted URL is safe to send, and names the same server as it does for the JDK. */
public final class DestinationTarget {
  public static final List<String> SEEDS =
      List.of(
          "https://example.com/hooks?a=%20b",
          "HTTPS://a_b.Example.:8443?q=a|b",
          "https://bücher.example/é😀",
          "https://[2001:DB8::1.2.3.4]:1/@",
          "http://127.0.0.1:9000/",
          "http://app.localhost",
          "http://[::1]:");

  private DestinationTarget() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String url = new String(input, UTF_8);
    ParseResult<HttpUrl> local = ParseResult.of(() -> HttpUrl.parse(url, HttpHosts.LOOPBACK));
    assertThat(ParseResult.of(() -> HttpUrl.parse(url, HttpHosts.NONE)).isAccepted())
        .isEqualTo(local.isAccepted() && local.value().tls());
    if (!local.isAccepted()) {
      return;
    }
    HttpUrl accepted = local.value();
    assertThat(accepted.target()).matches("/[!-~&&[^#]]*");
    assertThat(accepted.effectivePort()).isBetween(1, 65_535);
    if (!accepted.tls() && !accepted.host().matches("(.+\\.)?localhost|::1")) {
      assertThat(accepted.host()).matches("127(\\.(25[0-5]|2[0-4]\\d|[01]?\\d?\\d)){3}");
    }

    String host = accepted.host().contains(":") ? "[" + accepted.host() + "]" : accepted.host();
    String again =
        (accepted.tls() ? "https://" : "http://")
            + host
            + (accepted.port() == -1 ? "" : ":" + accepted.port())
            + accepted.target();
    if (again.length() <= 2048) {
      assertThat(HttpUrl.parse(again, HttpHosts.LOOPBACK)).isEqualTo(accepted);
    }

    URI reference;
    try {
      reference = new URI(url).parseServerAuthority();
    } catch (URISyntaxException stricterThanWeAre) {
      return;
    }
    assertThat(host).isEqualTo(reference.getHost().toLowerCase(Locale.ROOT));
    assertThat(accepted.port()).isEqualTo(reference.getPort());
    URI target = URI.create("//host" + accepted.target());
    assertThat(target.getPath())
        .isEqualTo(reference.getPath().isEmpty() ? "/" : reference.getPath());
    assertThat(target.getQuery()).isEqualTo(reference.getQuery());
  }
}

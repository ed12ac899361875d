package postrider.core.destination;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.core.Refusals.assertRefused;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.core.Refusal;

class HttpHostsTest {
  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1", "127.255.249.199", "app.localhost"})
  void plainHttpMayGoToLoopback(String host) {
    assertThat(HttpUrl.parse("http://" + host, HttpHosts.LOOPBACK).host()).isEqualTo(host);
  }

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.189000", "127.0.256.1"})
  void aHostThatOnlyResemblesLoopbackIsRefused(String host) {
    assertRefused(
        Refusal.Kind.INVALID,
        "https://",
        () -> HttpUrl.parse("http://" + host, HttpHosts.LOOPBACK));
  }

  @Test
  void anAddressWithAHugeNumberIsRefused() {
    assertRefused(
        Refusal.Kind.INVALID,
        "IPv6",
        () -> HttpUrl.parse("https://[24::1.5555555555.3.4]/", HttpHosts.NONE));
  }
}

package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.ENDPOINTS;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.assertStoresNothing;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;

/** Which URLs an endpoint can have. */
class EndpointUrlsTest {
  @AutoClose static final Rig rig = Rig.start();
  final Tenant tenant = rig.tenant();
  final Tenant keyed = tenant.with("Idempotency-Key", "the-key");

  static Stream<String> goodUrls() {
    return Stream.of(
        "https://receiver.test",
        "HTTPS://Receiver.test:8443/a?sp=%2Fa&x=1&x=3",
        "https://ab_cd.test/",
        "https://bücher.test/é",
        "https://[::1]/",
        "https://receiver.test/?to=a@b",
        "https://receiver.test/" + "a".repeat(2026));
  }

  @ParameterizedTest
  @MethodSource("goodUrls")
  void aUrlIsKeptAsItWasGiven(String url) {
    assertThat(tenant.get(ENDPOINTS + "/" + tenant.endpoint(url).text("id")).text("url"))
        .isEqualTo(url);
  }

  @Test
  void creationMakesNoConnection() throws IOException {
    try (Receiver receiver = Receiver.tls()) {
      tenant.endpoint(receiver.url());

      assertThat(receiver.connections()).isZero();
    }
  }

  static Stream<Arguments> badUrls() {
    return Map.of(
            "https://",
                List.of(
                    "http://receiver.test/",
                    "http://127.0.0.1/",
                    "receiver.test/a",
                    "/a",
                    "ftp://receiver.test/"),
            "whitespace",
                List.of(
                    " https://receiver.test/",
                    "https://receiver.test/\n",
                    "https://receiver.test/a b",
                    "https://receiver.test/\u00a0"),
            "user or password",
                List.of(
                    "https://u@receiver.test/",
                    "https://u:p@receiver.test/",
                    "https://@receiver.test/"),
            "fragment", List.of("https://receiver.test/#a", "https://receiver.test/#"),
            "host", List.of("https://", "https:///a", "https://a..test/", "https://[1:2]/"),
            "port", List.of("https://receiver.test:0/", "https://receiver.test:65536/"),
            "2048", List.of("", "https://receiver.test/" + "a".repeat(2027)))
        .entrySet()
        .stream()
        .flatMap(rule -> rule.getValue().stream().map(url -> Arguments.of(url, rule.getKey())));
  }

  @ParameterizedTest
  @MethodSource("badUrls")
  void aBadUrlIsRefusedWithTheRuleThatItBreaks(String url, String rule) {
    Answer answer =
        assertStoresNothing(
            rig, () -> keyed.post(ENDPOINTS, Json.object().put("name", "Hook").put("url", url)));

    assertProblem(answer, 400, "invalid_request", rule);
    assertThat(answer.text("detail")).startsWith("'url'");
  }
}

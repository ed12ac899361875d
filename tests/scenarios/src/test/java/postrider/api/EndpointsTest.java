package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.ENDPOINT;
import static postrider.api.Calls.ENDPOINTS;
import static postrider.api.Calls.assertStoresNothing;

import java.time.Instant;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Rig;
import postrider.testing.Tenant;

/** Creating and disabling an endpoint. */
class EndpointsTest {
  @AutoClose static final Rig rig = Rig.start();
  final Tenant tenant = rig.tenant();
  final Tenant keyed = tenant.with("Idempotency-Key", "the-key");

  @Test
  void onlyTheCreationShowsTheSecret() {
    Answer created = keyed.post(ENDPOINTS, ENDPOINT);
    String secret = created.text("signingSecret");
    String shown =
        Json.object()
            .put("id", created.text("id"))
            .put("projectId", tenant.id())
            .put("alias", null)
            .put("name", "Hook")
            .put("kind", "http")
            .put("url", "https://receiver.test/")
            .put("target", null)
            .put("metadata", Json.object())
            .put("status", "active")
            .put("hold", null)
            .put("pausedWhileMuted", false)
            .put(
                "health",
                Json.object()
                    .put("state", "ok")
                    .put("failingSince", null)
                    .put("lastErrorCode", null))
            .put("secretPrefix", secret.substring(0, 12))
            .put("stagedSecretPrefix", null)
            .put("stagedSecretActivatesAt", null)
            .put("createdAt", rig.clock.instant())
            .put("disabledAt", null)
            .put("eventTypes", null)
            .put("headers", null)
            .put("rateLimitPerSecond", null)
            .put("captureResponseBody", false)
            .put("circuitBreaker", false)
            .put("bodyFormat", "envelope")
            .put("signatureScheme", "timestamped")
            .put("muted", false)
            .put("channels", null)
            .put("filter", null)
            .put("template", null)
            .put("ordering", null)
            .put("signatureHeader", null)
            .put("signaturePrefix", null)
            .put("signatureEncoding", null)
            .put("oauth2", null)
            .put("tls", null)
            .toString();

    assertThat(created.status()).isEqualTo(201);
    assertThat(secret)
        .matches("whsec_[A-Za-z0-9_-]{43}")
        .isNotEqualTo(rig.tenant().endpoint("https://receiver.test/").text("signingSecret"));
    assertThat(created.headers().firstValue("Cache-Control")).hasValue("no-store");
    assertThat(tenant.get(ENDPOINTS + "/" + created.text("id")).body()).isEqualTo(shown);
    assertThat(tenant.all(ENDPOINTS))
        .extracting(Answer::body)
        .singleElement()
        .asString()
        .contains(created.text("id"))
        .doesNotContain(secret);
  }

  @Test
  void disablingAgainKeepsTheFirstTime() {
    String endpoint = ENDPOINTS + "/" + keyed.post(ENDPOINTS, ENDPOINT).text("id");
    Answer disabled = tenant.call("POST", endpoint + "/disable");

    assertThat(disabled.text("status")).isEqualTo("disabled");
    assertThat(Instant.parse(disabled.text("disabledAt"))).isEqualTo(rig.clock.instant());
    assertThat(assertStoresNothing(rig, () -> tenant.call("POST", endpoint + "/disable")))
        .hasToString(disabled.toString());
    assertThat(tenant.get(endpoint).body()).isEqualTo(disabled.body());
  }
}

package postrider.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import postrider.api.endpoint.EndpointRequests;
import postrider.api.endpoint.EndpointRequests.NewEndpoint;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.endpoint.Options;
import postrider.runtime.Functions;
import postrider.runtime.json.Fields;
import postrider.runtime.settings.Variables;
import postrider.store.endpoint.EndpointCodec;

/** An accepted endpoint can be stored and read back, and its headers are safe to send. */
public final class EndpointTarget {
  private static final String START = "{\"name\":\"Billing\",\"url\":\"https://example.com/a\",";

  public static final List<String> SEEDS =
      List.of(
          START + "\"eventTypes\":[\"invoice.*\",\"a\"],\"rateLimitPerSecond\":500}",
          START + "\"alias\":\"a.b\",\"metadata\":{\"é\":\"\"},\"muted\":true}",
          START + "\"headers\":{\"Authorization\":\"Bearer a\",\"X-B\":\" \\\" \"}}",
          START + "\"captureResponseBody\":true,\"circuitBreaker\":null,\"bodyFormat\":\"DATA\"}",
          START + "\"signatureScheme\":\"hex\",\"signingSecret\":\"0123456789abcdef\"}",
          START
              + "\"signatureScheme\":\"svix\",\"signingSecret\":\"whsec_"
              + "QUJD".repeat(8)
              + "QQ==\"}",
          START + "\"signingSecret\":\"whsec_" + "A".repeat(43) + "\"}",
          START + "\"ordering\":\"resource\",\"template\":{\"a\":[\"{{data.b.0}}\",\"{{id}}!\"]}}",
          START + "\"filter\":{\"data.a\":[1,{\"cidr\":\"1::/64\"},{\"wildcard\":\"a*\"}]}}",
          START + "\"filter\":{\"$or\":[{\"id\":[{\"numeric\":[\">\",1]}]},{\"type\":[null]}]}}",
          START
              + "\"oauth2\":{\"tokenUrl\":\"https://a.example/t\",\"clientId\":\"a\",\"clientSecret\":\"b\"}}");

  private static final EndpointRequests REQUESTS =
      Functions.lazyContext()
          .singletons(new Variables(Map.of("POSTRIDER_ACCOUNT", "0".repeat(12))))
          .start()
          .getBean(EndpointRequests.class);

  private EndpointTarget() {}

  public static void fuzzerTestOneInput(byte[] body) {
    ParseResult<EndpointWithSecrets> created = ParseResult.of(() -> create(Fields.of(body)));
    if (!created.isAccepted()) {
      return;
    }
    EndpointWithSecrets withSecrets = created.value();
    assertThat(
            GsonReference.read(body, 200).orElseThrow().getAsJsonObject().get("name").getAsString())
        .isEqualTo(withSecrets.endpoint().name());
    Options options = withSecrets.endpoint().options();
    assertThat(EndpointCodec.options(EndpointCodec.json(options).toString())).isEqualTo(options);
    assertThat(EndpointCodec.secrets(EndpointCodec.json(withSecrets.secrets()).toString(), null))
        .isEqualTo(withSecrets.secrets());
    withSecrets
        .secrets()
        .headers()
        .values()
        .forEach((name, value) -> assertThat(name + ": " + value).matches("[!-9;-~]+: [ -~]*"));
    // The form of the request that idempotency compares must create the same endpoint again.
    NewEndpoint request = Fields.of(body).as(NewEndpoint.class);
    EndpointWithSecrets again =
        create(
            Fields.of(
                REQUESTS.canonical(request, REQUESTS.ofNew(request, false, "", Instant.EPOCH))));
    assertThat(again.endpoint()).isEqualTo(withSecrets.endpoint());
    assertThat(again.secrets()).isEqualTo(withSecrets.secrets());
  }

  private static EndpointWithSecrets create(Fields body) {
    return EndpointWithSecrets.create(
        REQUESTS.ofNew(body.as(NewEndpoint.class), false, "", Instant.EPOCH),
        Instant.EPOCH,
        new Random(1));
  }
}

package postrider.options;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.options.Signatures.verifies;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.testing.Hook;
import postrider.testing.Receiver.Request;

/** How each scheme signs a request. */
class SchemesTest extends WithOptions {

  @ParameterizedTest
  @ValueSource(strings = {"timestamped", "standard", "svix", "hex"})
  void aReceiverVerifiesEitherBodyWithTheSecretThatWasMade(String scheme) {
    Hook hook = hook("'signatureScheme':'" + scheme + "'");

    Request envelope = send(hook, DATA);
    hook.patch(object("'bodyFormat':'data'")).ok();
    Request data = send(hook, DATA);

    assertThat(envelope.body()).startsWith("{\"id\":").endsWith(",\"data\":" + DATA + "}");
    assertThat(data.body()).isEqualTo(DATA);
    assertThat(List.of(envelope, data))
        .allMatch(request -> verifies(scheme, hook.secret(), request));
    assertThat(verifies(scheme, hook.secret(), new Request(data.line(), data.headerLines(), "{}")))
        .isFalse();
  }

  @ParameterizedTest
  @CsvSource({"standard,webhook", "svix,svix", "hex,X-Webhook"})
  void aSchemesThreeHeadersReplaceOurSignature(String scheme, String prefix) {
    Request request = send(hook("'signatureScheme':'" + scheme + "'"), "{}");

    assertThat(request.headerLines())
        .map(line -> line.substring(0, line.indexOf(':')))
        .contains(prefix + (scheme.equals("hex") ? "-Id" : "-id"), "BusinessMode-Delivery-Id")
        .filteredOn(name -> name.matches("(?i).*-signature"))
        .hasSize(1);
    assertThat(request.header(prefix + "-id")).isEqualTo(request.header("BusinessMode-Event-Id"));
    assertThat(request.header(prefix + "-timestamp"))
        .isEqualTo(Long.toString(rig.clock.instant().getEpochSecond()));
  }

  @ParameterizedTest
  @CsvSource({
    "timestamped, BusinessMode-Event-Id, .",
    "hex, X-Webhook-Id, .",
    "standard, webhook-id, %2E",
    "svix, svix-id, %2E"
  })
  void onlyASignedIdHeaderEscapesItsDots(String scheme, String header, String dot) {
    Hook hook = hook("'signatureScheme':'" + scheme + "'");

    for (String id : List.of("order.1001", ".".repeat(255) + "a")) {
      hook.tenant().post("/events", "{\"id\":\"" + id + "\",\"type\":\"t\",\"data\":{}}").ok();
      rig.settle();
      Request request = receiver.requests().get(receiver.requests().size() - 1);

      assertThat(request.header(header)).isEqualTo(id.replace(".", dot));
      assertThat(request.header("BusinessMode-Event-Id")).isEqualTo(id);
      assertThat(request.body()).startsWith("{\"id\":\"" + id + "\"");
      assertThat(verifies(scheme, hook.secret(), request)).isTrue();
    }
  }
}

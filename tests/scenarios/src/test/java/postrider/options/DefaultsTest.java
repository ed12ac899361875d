package postrider.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static postrider.options.Signatures.verifies;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.api.endpoint.EndpointDefaults;
import postrider.runtime.settings.Settings;
import postrider.runtime.settings.Variables;
import postrider.testing.Hook;
import postrider.testing.Receiver.Request;
import postrider.testing.Rig;

/** The options that a deployment gives its new endpoints. */
class DefaultsTest extends WithOptions {

  @Test
  void newEndpointsStartWithTheDeploymentsDefaults() {
    try (Rig moved =
        Rig.start(
            "ENDPOINT_DEFAULTS",
            "{\"signatureScheme\":\"svix\",\"bodyFormat\":\"data\",\"headers\":{\"X-From\":\"us\"}}")) {
      Hook withDefaults = hook(moved, "");
      Request request = send(moved, withDefaults, DATA);
      assertThat(request.body()).isEqualTo(DATA);
      assertThat(request.header("X-From")).isEqualTo("us");
      assertThat(verifies("svix", withDefaults.secret(), request)).isTrue();

      Hook own = hook(moved, "'signatureScheme':'hex','bodyFormat':null,'headers':null");
      request = send(moved, own, DATA);
      assertThat(request.body()).startsWith("{\"id\":");
      assertThat(request.header("X-From")).isNull();
      assertThat(verifies("hex", own.secret(), request)).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"svix", "{\"signingSecret\":\"x\"}", "{\"bodyFormat\":\"xml\"}"})
  void badDefaultsStopStartUpAndNameTheSetting(String defaults) {
    var variables = new Variables(Rig.strict("ENDPOINT_DEFAULTS", defaults));

    assertThatThrownBy(() -> new EndpointDefaults(Settings.from(variables), variables))
        .hasMessageContaining("POSTRIDER_ENDPOINT_DEFAULTS");
  }
}

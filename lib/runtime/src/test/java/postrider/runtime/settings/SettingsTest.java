package postrider.runtime.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.core.destination.HttpHosts;

class SettingsTest {
  @Test
  void blankValuesGiveTheDeployedDefaults() {
    Settings settings = with("SHARDS", " ");
    assertThat(settings.httpHosts()).isEqualTo(HttpHosts.NONE);
    assertThat(settings.shards()).isEqualTo(4);
    assertThat(settings.headerPrefix()).isEqualTo("BusinessMode");
    assertThat(settings.delivery().timeout()).hasSeconds(10);
    assertThat(settings.delivery().retention()).hasDays(30);
  }

  @Test
  void aScheduleMayHaveSpacesAndCapitals() {
    assertThat(with("RETRY_SCHEDULE", " 5ms, 2 H\r\n").delivery().schedule().waits())
        .containsExactly(Duration.ofMillis(5), Duration.ofHours(2));
  }

  @ParameterizedTest
  @CsvSource({
    "MODE,dev",
    "HEADER_PREFIX,a b",
    "HEADER_PREFIX,a-",
    "RETRY_SCHEDULE,'1s,,2s'",
    "RETRY_SCHEDULE,10",
    "DELIVERY_TIMEOUT,31s",
    "DELIVERY_TIMEOUT,0s",
    "RETENTION,-1d",
    "RETENTION,999999999d",
    "SHARDS,0",
    "SHARDS,257",
    "SHARDS,99999999999",
    "TRUSTED_CA,text",
    "TRUSTED_CA,-----BEGIN CERTIFICATE-----AAAA-----END CERTIFICATE-----",
    "OIDC_ISSUER,https://example.com",
    "OIDC_AUDIENCE,a"
  })
  void aBadValueNamesItsVariable(String name, String value) {
    assertThatThrownBy(() -> with(name, value))
        .isInstanceOf(BadSetting.class)
        .hasMessageContaining("POSTRIDER_" + name);
  }

  private static Settings with(String name, String value) {
    return Settings.from(new Variables(Map.of("POSTRIDER_" + name, value)));
  }
}

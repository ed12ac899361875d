package postrider.store.secret;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import postrider.runtime.settings.BadSetting;
import postrider.runtime.settings.Variables;
import postrider.testing.Rig;

class LongSettingsTest {
  @AutoClose static final Rig rig = Rig.start();

  final LongSettings settings = rig.bean(LongSettings.class);

  /** Any secret will do. */
  final Variables given =
      new Variables(Map.of("POSTRIDER_TRUSTED_CA_SECRET", rig.storage.output("ADMIN_KEY_SECRET")));

  @BeforeEach
  void fixFaults() {
    rig.aws.reset();
  }

  @Test
  void aStackWithNoLongSettingMakesNoCall() {
    settings.addTo(new Variables(Map.of("POSTRIDER_TRUSTED_CA_SECRET", "")));

    assertThat(rig.aws.seen()).isEmpty();
  }

  @Test
  void aPermissionThatComesLateIsWaitedFor() {
    rig.aws.fail(request -> rig.aws.seen().size() < 2);

    assertThat(settings.addTo(given).get("POSTRIDER_TRUSTED_CA")).contains(rig.storage.adminKey());
  }

  @Test
  void aSecretThatCannotBeReadStopsStartUpAndNamesItsSetting() {
    rig.aws.fail(
        request -> {
          rig.clock.advance(Duration.ofMinutes(1));
          return true;
        });

    assertThatThrownBy(() -> settings.addTo(given))
        .isInstanceOf(BadSetting.class)
        .hasMessageStartingWith("POSTRIDER_TRUSTED_CA cannot be read");
  }
}

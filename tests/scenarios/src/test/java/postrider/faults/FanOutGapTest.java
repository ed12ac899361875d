package postrider.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;

/** The stream silently drops events after a day. They are repaired without anyone asking. */
class FanOutGapTest {
  @AutoClose final Rig rig = Rig.start();
  @AutoClose final Receiver receiver = Receiver.tls();
  final Tenant tenant = rig.tenant();

  @BeforeEach
  void deliverOne() {
    tenant.endpoint(receiver.url());
    rig.sweep();
    tenant.publish();
    rig.settle();
  }

  private void sweepEveryThreeHours(int times) {
    IntStream.range(0, times).forEach(i -> rig.advance(Duration.ofHours(3)));
  }

  private long repairs() {
    return rig.rows("CONTROL").stream()
        .filter(row -> row.containsKey("task") && row.get("task").s().contains("repair"))
        .count();
  }

  @Test
  void theSweeperRepairsEachDayOfAnOutage() {
    for (int day = 1; day <= 2; day++) {
      tenant.publish();
      rig.loseTheStream();

      sweepEveryThreeHours(9);

      assertThat(receiver.requests()).hasSize(1 + day);
      assertThat(repairs()).isEqualTo(day);
    }
  }

  @Test
  void fanOutThatComesBackBeforeTheSweeperDoesNotHideTheGap() {
    tenant.publish();
    rig.loseTheStream();
    rig.clock.advance(Duration.ofHours(10));
    tenant.publish();
    rig.clock.advance(Duration.ofHours(20));
    rig.settle();
    assertThat(receiver.requests()).hasSize(2);

    rig.sweep();
    rig.advance(Duration.ofSeconds(1));

    assertThat(receiver.requests()).hasSize(3);
  }

  @Test
  void whileFanOutRunsNothingIsRepaired() {
    for (int i = 0; i < 4; i++) {
      tenant.publish();
      sweepEveryThreeHours(4);
    }

    assertThat(repairs()).isZero();
  }
}

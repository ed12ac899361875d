package postrider.core.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import org.junit.jupiter.api.Test;
import postrider.core.Period;

class BucketsTest {
  @Test
  void theDayOnWhichTheClocksChangeStillRunsFromMidnightToMidnight() {
    Instant midnight = Instant.parse("2026-10-24T22:00:00Z");
    Buckets days =
        Buckets.of(
            new Period(midnight, midnight.plus(Duration.ofDays(30))), ZoneId.of("Europe/Berlin"));

    assertThat(days.startOf(Instant.parse("2026-10-25T22:59:00Z"))).isEqualTo(midnight);
    assertThat(days.after(midnight)).isEqualTo("2026-10-25T23:00:00Z");
  }

  @Test
  void bucketsHaveNoGapOrOverlapAcrossAClockChangeInAnyZone() {
    for (String name : ZoneId.getAvailableZoneIds()) {
      ZoneId zone = ZoneId.of(name);
      Instant time = Instant.parse("2026-01-01T00:00:00Z");
      for (int changes = 0; changes < 2; changes++) {
        ZoneOffsetTransition change = zone.getRules().nextTransition(time);
        time = change == null ? time : change.getInstant();
        for (int hours : List.of(4, 20, 100, 400)) {
          Duration half = Duration.ofHours(hours);
          assertSeamless(new Period(time.minus(half), time.plus(half)), zone);
        }
      }
    }
  }

  private static void assertSeamless(Period period, ZoneId zone) {
    Buckets buckets = Buckets.of(period, zone);
    for (Instant start = buckets.startOf(period.since()); start.isBefore(period.until()); ) {
      Instant next = buckets.after(start);
      assertThat(List.of(buckets.startOf(start), buckets.before(next)))
          .as("%s", buckets)
          .containsOnly(start);
      start = next;
    }
  }
}

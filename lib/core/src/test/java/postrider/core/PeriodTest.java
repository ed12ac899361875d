package postrider.core;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.core.Refusals.assertRefused;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PeriodTest {
  private static final Instant NOW = Instant.parse("2026-09-26T12:00:00Z");

  @Test
  void aJobsPeriodEndsWhenTheJobStartsAtTheLatest() {
    assertThat(Period.ofJob(day(-2), Optional.empty(), NOW)).isEqualTo(days(-2, 0));
    assertThat(Period.ofJob(day(-2), Optional.of(day(1)), NOW)).isEqualTo(days(-2, 0));
    assertThat(Period.ofJob(day(-2), Optional.of(day(-1)), NOW)).isEqualTo(days(-2, -1));
  }

  @Test
  void aJobsPeriodCannotStartAfterItsEndOrInTheFuture() {
    assertRefused(
        Refusal.Kind.INVALID, "'since'", () -> Period.ofJob(day(-1), Optional.of(day(-2)), NOW));
    assertRefused(
        Refusal.Kind.INVALID, "'since'", () -> Period.ofJob(day(1), Optional.of(day(2)), NOW));
  }

  @Test
  void cuttingAPeriodNeverWidensOrReversesIt() {
    assertThat(days(-5, -2).from(day(-9))).isEqualTo(days(-5, -2));
    assertThat(days(-5, -2).from(day(-3))).isEqualTo(days(-3, -2));
    assertThat(days(-5, -2).from(NOW)).isEqualTo(days(-2, -2));
  }

  @Test
  void joinedPeriodsCoverBothAndTheGapBetweenThem() {
    assertThat(days(-2, -1).joined(days(-9, -8))).isEqualTo(days(-9, -1));
    assertThat(days(-9, -1).joined(days(-3, -2))).isEqualTo(days(-9, -1));
    assertThat(days(-2, -1).joined(Period.at(NOW)).until()).isAfter(NOW);
  }

  @Test
  void theDefaultPeriodIsCutToAShortRetentionAndNotRefused() {
    assertThat(served(null, null)).isEqualTo(days(-7, 0));
    assertThat(
            Period.served(
                Optional.empty(), Optional.empty(), Duration.ofDays(7), Duration.ofDays(2), NOW))
        .isEqualTo(days(-2, 0));
  }

  @Test
  void aRequestedPeriodIsCutToWhatIsKept() {
    assertThat(served(null, day(-1))).isEqualTo(days(-8, -1));
    assertThat(served(day(-31), day(5))).isEqualTo(days(-30, 0));
  }

  @Test
  void aPeriodThatStartsOverADayTooEarlyOrEndsTooEarlyIsRefused() {
    assertRefused(Refusal.Kind.INVALID, "'since' is", () -> served(day(-31).minusMillis(1), null));
    assertRefused(Refusal.Kind.INVALID, "'until' ends", () -> served(null, day(-25)));
    assertRefused(
        Refusal.Kind.INVALID,
        "earlier than what is kept",
        () -> served(day(-31), day(-30).minusMillis(1)));
  }

  /** The default is 7 days, and 30 are kept. */
  private static Period served(Instant since, Instant until) {
    return Period.served(
        Optional.ofNullable(since),
        Optional.ofNullable(until),
        Duration.ofDays(7),
        Duration.ofDays(30),
        NOW);
  }

  private static Period days(int since, int until) {
    return new Period(day(since), day(until));
  }

  private static Instant day(int fromNow) {
    return NOW.plus(Duration.ofDays(fromNow));
  }
}

package postrider.fanout;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import postrider.core.admission.TenantLimits;
import postrider.core.delivery.Route;
import postrider.core.event.Event;
import postrider.core.event.EventHeader;
import postrider.core.event.EventType;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.id.ProjectId;

/** Here a project may queue 100 first attempts a second, and an endpoint is quiet at 2 a second. */
class BurstLimiterTest {
  private Instant now = Instant.parse("2026-09-26T12:00:00Z");
  private final Clock clock =
      new Clock() {
        @Override
        public Instant instant() {
          return now;
        }

        @Override
        public ZoneId getZone() {
          return ZoneOffset.UTC;
        }

        @Override
        public Clock withZone(ZoneId zone) {
          throw new UnsupportedOperationException();
        }
      };
  private final BurstLimiter limiter =
      new BurstLimiter(new TenantLimits(20, 40, 10, 25, 100), clock);

  @Test
  void anEventWithTooManyEndpointsIsDeferredAndUsesNoneOfTheRate() {
    assertThat(admitted(route("a", 0, 26))).isZero();
    assertThat(admitted(route("a", 0, 25))).isEqualTo(4);
  }

  @Test
  void aBurstIsAdmittedUpToOneSecondsWorthOfDeliveries() {
    assertThat(admitted(route("a", 0, 1))).isEqualTo(100);
    assertThat(admitted(route("b", 10, 10))).isEqualTo(10);
  }

  @Test
  void anEventThatDoesNotFitLeavesTheRestToSmallerOnes() {
    assertThat(admitted(route("a", 0, 15))).isEqualTo(6);
    assertThat(admitted(route("a", 0, 1))).isEqualTo(10);
  }

  @Test
  void theRateComesBackWithTimeAndCannotBeSavedUp() {
    Route busy = route("a", 0, 1);
    admitted(busy);

    now = now.plusMillis(100);
    assertThat(admitted(busy)).isEqualTo(10);
    now = now.plus(Duration.ofHours(1));
    assertThat(admitted(busy)).isEqualTo(100);
  }

  @Test
  void aQuietEndpointPassesItsProjectsBurstWhileItStaysQuiet() {
    admitted(route("a", 0, 1));

    assertThat(admitted(route("a", 1, 1))).isEqualTo(2);
  }

  @Test
  void anEventForAQuietAndABusyEndpointWaitsWithTheBurst() {
    admitted(route("a", 0, 1));

    assertThat(limiter.admits(route("a", 0, 2))).isFalse();
  }

  @Test
  void aBurstOverManyQuietEndpointsGetsTwiceTheRateAtMostAndTakesNothingFromOtherProjects() {
    assertThat(IntStream.range(0, 1000).filter(i -> limiter.admits(route("a", i, 1))).count())
        .isEqualTo(200);
    assertThat(IntStream.range(1000, 2000).filter(i -> limiter.admits(route("b", i, 1))).count())
        .isEqualTo(200);
  }

  @Test
  void anEventThatNobodyWantsIsNeverDeferred() {
    admitted(route("a", 0, 1));

    assertThat(admitted(route("a", 0, 0))).isEqualTo(500);
  }

  /** Offers 500 such events at one moment. */
  private long admitted(Route route) {
    return Collections.nCopies(500, route).stream().filter(limiter::admits).count();
  }

  private Route route(String project, int firstEndpoint, int endpoints) {
    var header = new EventHeader(new EventId("e"), new EventType("t"), 1, now, null);
    return new Route(
        Event.accepted(new ProjectId(project), header, now, 4, Duration.ofDays(30)),
        "digest",
        IntStream.range(firstEndpoint, firstEndpoint + endpoints)
            .mapToObj(i -> new EndpointId("%016x".formatted(i)))
            .toList(),
        null);
  }
}

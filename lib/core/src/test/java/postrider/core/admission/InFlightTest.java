package postrider.core.admission;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.core.delivery.Source;
import postrider.core.id.EndpointId;

class InFlightTest {
  static final Instant NOW = Instant.parse("2026-09-26T12:00:00Z");
  static final EndpointId OWN = new EndpointId("a");

  /** The limits are 20 for an endpoint and 40 for the project. */
  @ParameterizedTest
  @CsvSource({
    "0, 0, 10, 20, false",
    "10, 0, 0, 10, false",
    "20, 0, 0, 0, true",
    "2, 15, 3, 18, false",
    "2, 38, 0, 0, true",
    "0, 99, 0, 1, true"
  })
  void halfOfEachLimitIsReservedForReleasedDeliveries(
      int own, int others, int fresh, int released, boolean atLimit) {
    var inFlight =
        new InFlight(
            TenantLimits.of(2, 1),
            List.of(permit(OWN, own, NOW), permit(new EndpointId("b"), others, NOW)),
            NOW);

    assertThat(inFlight.room(OWN, Source.FRESH)).isEqualTo(fresh);
    assertThat(inFlight.room(OWN, Source.RELEASED)).isEqualTo(released);
    assertThat(inFlight.isAtLimitFor(OWN)).isEqualTo(atLimit);
  }

  @ParameterizedTest
  @CsvSource({"20, 999, true", "5, 1000, true", "6, 1000, false"})
  void onlyAttemptsThatHaveProvedSlowAreCounted(int attempts, int millis, boolean fewAreSlow) {
    var permits = List.of(permit(OWN, attempts, NOW.minusMillis(millis)));

    assertThat(new InFlight(TenantLimits.of(2, 1), permits, NOW).hasFewSlowAttempts(OWN))
        .isEqualTo(fewAreSlow);
  }

  private static ConcurrencyPermit permit(EndpointId endpoint, int attempts, Instant since) {
    return new ConcurrencyPermit(
        "", since, NOW.plusSeconds(1), Collections.nCopies(attempts, endpoint));
  }
}

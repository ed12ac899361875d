package postrider.sweeper;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.core.Period;

/** Which events are repaired after Lambda has discarded batches of the stream. */
class DiscardedBatchesTest {
  private static final Instant NOW = Instant.parse("2026-09-26T12:00:00Z");

  @Test
  void theRepairCoversTheBatchWithAMarginOnBothSides() {
    assertThat(Recovery.periodOf(List.of(batch("09:10", "09:20")), NOW))
        .isEqualTo(new Period(at("09:08"), at("09:22")));
  }

  @Test
  void oneRepairCoversAllBatchesInAnyOrder() {
    var batches =
        List.of(batch("09:10", "09:20"), batch("11:00", "11:00"), batch("07:30", "07:31"));

    assertThat(Recovery.periodOf(batches, NOW)).isEqualTo(new Period(at("07:28"), at("11:02")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "not JSON",
        "[]",
        "{}",
        "{\"DDBStreamBatchInfo\":null}",
        "{\"DDBStreamBatchInfo\":7}",
        "{\"DDBStreamBatchInfo\":{}}",
        "{\"DDBStreamBatchInfo\":{\"approximateArrivalOfFirstRecord\":\"soon\"}}"
      })
  void aBatchOfUnknownTimeRepairsTheLastTwoDays(String body) {
    assertThat(Recovery.periodOf(List.of(batch("09:10", "09:20"), body), NOW))
        .isEqualTo(new Period(NOW.minus(Duration.ofDays(2)), NOW));
  }

  private static String batch(String first, String last) {
    return """
        {"version": "1.0", "DDBStreamBatchInfo": {"batchSize": 2,
          "approximateArrivalOfFirstRecord": "%s", "approximateArrivalOfLastRecord": "%s"}}
        """
        .formatted(at(first), at(last));
  }

  private static Instant at(String time) {
    return Instant.parse("2026-09-26T" + time + ":00Z");
  }
}

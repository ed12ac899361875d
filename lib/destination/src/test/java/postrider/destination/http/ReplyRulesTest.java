package postrider.destination.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.core.ErrorCode;
import postrider.destination.RetryAfter;

/** What a reply's status and its Retry-After mean. */
class ReplyRulesTest {
  private static final Instant NOW = Instant.parse("2026-09-06T12:00:00Z");

  @Property(seed = "1")
  void only2xxDelivers(@ForAll @IntRange(min = 100, max = 599) int status) {
    assertThat(Statuses.outcome(status).error())
        .isEqualTo(status >= 200 && status < 300 ? null : ErrorCode.HTTP_STATUS);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "429|120|120",
        "503|120|120",
        "500|120|0",
        "429|99999999999999999999999|21600",
        "429|119.5|119.5",
        "429|120.0|120",
        "429|.5|0.5",
        "429|+120|120",
        "429|1.2E2|120",
        "429|1e999|21600",
        "429|\"120\"|120",
        "429|120, 120|120",
        "429|120 seconds|120",
        "429|119.5s|119.5",
        "429|2m0s|120",
        "429|PT2M|120",
        "429|1788696120|120",
        "429|1788695999|0",
        "429|1000000000|21600",
        "429|NaN|0",
        "429|-2m|0",
        "429|120 minutes|0",
        "429|-5|0",
        "429|soon|0",
        "429||0",
        "429|Sun, 06 Sep 2026 12:02:00 GMT|120",
        "429|Sunday, 06-Sep-26 12:02:00 GMT|120",
        "429|Sun Sep  6 12:02:00 2026|120",
        "429|Sun, 6 Sep 2026 14:02:00 +0200|120",
        "429|sun, 06 sep 2026 12:02:00 utc|120",
        "429|Sun, 06-Sep-2026 12:02:00 GMT|120",
        "429|2026-09-06T12:01:59.500Z|119.5",
        "429|2026-09-06T12:02Z|120",
        "429|2026-09-06T12:02:00|0",
        "429|Thu, 31 Sep 2026 12:00:00 GMT|0",
        "429|Sun, 06 Sep 2026 11:00:00 GMT|0",
        "429|Mon, 07 Sep 2026 12:00:00 GMT|21600"
      })
  void retryAfterIsSecondsOrADate(int status, String header, double seconds) {
    assertThat(RetryAfter.of(status, header, NOW)).hasMillis(Math.round(seconds * 1000));
  }

  @Property(seed = "1", tries = 300)
  void noHeaderBreaksTheCap(@ForAll String header) {
    assertThat(RetryAfter.of(429, header, NOW)).isBetween(Duration.ZERO, Duration.ofHours(6));
  }
}

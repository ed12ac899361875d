package postrider.core;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.core.Refusals.assertRefused;

import java.time.Instant;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "2026-09-26T12:00:00Z",
        "2026-09-26t12:00:00z",
        "2026-09-26 12:00:00-00:00",
        "2026-09-26T17:30:00+05:30",
        "2026-09-26T14:00:00 02:00",
        "2026-09-25T12:01:00-23:59",
        "2026-09-26T12:00:00.000999999999999Z"
      })
  void everySpellingOfATimeReadsTheSame(String text) {
    assertThat(Times.format(Times.parse("since", text))).isEqualTo("2026-09-26T12:00:00.000Z");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "2026-09-26",
        "2026-09-26T12:00:00",
        "2026-02-30T12:00:00Z",
        "2026-09-26T24:00:00Z",
        "1790424000",
        "0000-01-01T00:00:00+01:00"
      })
  void whatIsNoTimeIsRefusedByName(String text) {
    assertRefused(400, "'since'", () -> Times.parse("since", text));
  }

  @Test
  void aLeapSecondStaysInItsMinute() {
    assertThat(Times.parse("at", "2016-12-31T23:59:60.5Z")).isEqualTo("2016-12-31T23:59:59.500Z");
  }

  @Property(seed = "1", tries = 200)
  void timesSurviveBothSpellingsAndKeepTheirOrder(
      @ForAll @LongRange(max = (1L << 44) - 1) long a,
      @ForAll @LongRange(max = (1L << 44) - 1) long b) {
    Instant time = Instant.ofEpochMilli(a);
    assertThat(Times.parse("at", Times.format(time))).isEqualTo(time);
    assertThat(Times.fromSortable(Times.sortable(time))).isEqualTo(time);
    assertThat(
            Integer.signum(Times.sortable(time).compareTo(Times.sortable(Instant.ofEpochMilli(b)))))
        .isEqualTo(Long.signum(a - b));
  }
}

package postrider.core;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.core.Refusals.assertRefused;

import java.time.Instant;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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
        "2026-09-26T12:00:00.000999999999999Z",
        " 2026-09-26T12:00:00Z\r\n",
        "2026-09-26T12:00:00+0000", // strftime's %z
        "2026-09-26T06:30:00.000-0530", // Jackson, Salesforce
        "2026-09-26T14:00:00 0200",
        "2026-09-26 14:00:00+02", // PostgreSQL
        "2026-09-26 14:00:00.0000000 +02:00", // SQL Server
        "2026-09-26 05:00:00 -0700", // Ruby, git
        "2026-09-26 14:00:00  0200",
        "2026-09-26 12:00:00 UTC", // Rails, BigQuery
        "2026-09-26 12:00:00 +0000 UTC", // Go
        "2026-09-26 14:00:00.0001 +0200 CEST m=+0.000012",
        "2026-09-26 16:00:00 +0400 +04",
        "2026-09-26T12:00Z", // java.time, on a whole minute
        "2026-09-26T14:00+02:00[Europe/Paris]",
        "2026-09-26T12:00:00Z[UTC]",
        "2026-09-26T12:00:00,000000000+00:00", // date -Ins
        "20260926T120000Z",
        "Sat, 26 Sep 2026 12:00:00 GMT", // HTTP, Flask
        "26 SEP 2026 14:00 +0200",
        "Sat Sep 26 2026 14:00:00 GMT+0200 (Central European Summer Time)" // JavaScript
      })
  void everyFormatOfATimeReadsTheSame(String text) {
    assertThat(Times.format(Times.parse("since", text))).isEqualTo("2026-09-26T12:00:00.000Z");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "''|RFC 3339",
        "2026-09-26|RFC 3339",
        "1790424000|RFC 3339",
        "01/02/2026 12:00:00Z|RFC 3339",
        "2026-09-26 12:00:00 CST|with an offset",
        "2026-09-26 03:00:00 PM UTC|RFC 3339",
        "2026-09-26T12:00:00+24:00|RFC 3339",
        "2026-09-26T12:00:00+00:00Z|RFC 3339",
        "2026-09-26T12:00.5Z|RFC 3339",
        "Sat, 26 Sep 2026 12:0005 GMT|RFC 3339",
        "2026-09-26T1200:05Z|RFC 3339",
        "2026-09-26T12:00:00|has no offset",
        "2026-09-26 12:00:00.123456|has no offset",
        "2026-09-26T12:00[Europe/Paris]|has no offset",
        "Sat, 26 Sep 2026 12:00:00|has no offset",
        "2026-02-30T12:00:00Z|does not exist",
        "2026-09-26T24:00:00Z|does not exist",
        "26 Okt 2026 12:00:00 GMT|does not exist",
        "0000-01-01T00:00:00+01:00|years 0000 to 9999",
        "9999-12-31T23:59:59-01:00|years 0000 to 9999"
      })
  void anInvalidTimeIsRefusedWithItsFieldAndCause(String text, String cause) {
    assertRefused(Refusal.Kind.INVALID, "'since'", () -> Times.parse("since", text));
    assertRefused(Refusal.Kind.INVALID, cause, () -> Times.parse("since", text));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "2026-09-26T12:00:01Z|true",
        "2026-09-26T12:00Z|true",
        "Sat, 26 Sep 2026 12:00:01 GMT|true",
        "2026-09-26 12:00:01 +0000 UTC m=+0.5|true",
        "2026-09-26T12:00:01.000Z|false",
        "2026-09-26T12:00:01,5+0000|false"
      })
  void aWholeSecondIsOneWrittenWithoutAFraction(String text, boolean whole) {
    assertThat(Times.isWholeSecond(text)).isEqualTo(whole);
  }

  @Test
  void aLeapSecondStaysInItsMinute() {
    assertThat(Times.parse("at", "2016-12-31T23:59:60.5Z")).isEqualTo("2016-12-31T23:59:59.500Z");
  }

  @Property(seed = "1", tries = 200)
  void timesSurviveBothFormatsAndKeepTheirOrder(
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

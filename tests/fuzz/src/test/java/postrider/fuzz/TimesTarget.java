package postrider.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.temporal.ChronoUnit.MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import postrider.core.Times;

/**
 * A time is unchanged after it is formatted and parsed again, and the JDK reads the same instant.
 */
public final class TimesTarget {
  public static final List<String> SEEDS =
      List.of(
          "2026-09-26T12:00:00.123456Z",
          "2024-02-29t23:59:60-23:59",
          "0000-01-01T01:00:00+01:00",
          "9999-12-31T22:59:59-01:00",
          "2026-09-26 14:00:00.5 +0200 CEST m=+0.1",
          "2026-09-26T14:00+02:00[Europe/Paris]",
          "20260926T120000+0530",
          "Sat, 26 Sep 2026 12:00:00 GMT",
          "6 Sep 2026 12:00 -0330",
          "Sat Sep 26 2026 14:00:00 GMT+0200 (CEST)");

  private static final Pattern RFC_3339 =
      Pattern.compile("(?i)[1-8]\\d{3}-..-..T..:..:..(\\.\\d+)?(Z|[-+]..:..)");
  private static final List<DateTimeFormatter> REFERENCES =
      Stream.of(
              DateTimeFormatter.ISO_OFFSET_DATE_TIME,
              DateTimeFormatter.RFC_1123_DATE_TIME,
              DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmssX"))
          .map(format -> format.withResolverStyle(ResolverStyle.STRICT))
          .toList();

  private TimesTarget() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String text = new String(input, UTF_8);
    ParseResult<Instant> ours = ParseResult.of(() -> Times.parse("at", text));
    if (ours.isAccepted()) {
      assertThat(Times.parse("at", Times.format(ours.value()))).isEqualTo(ours.value());
      assertThat(Times.isWholeSecond(text) && ours.value().toEpochMilli() % 1000 != 0).isFalse();
    }
    if (ours.isAccepted() || RFC_3339.matcher(text).matches()) {
      reference(text).ifPresent(time -> assertThat(ours.value()).isEqualTo(time));
    }
  }

  static Optional<Instant> reference(String text) {
    return REFERENCES.stream().flatMap(format -> read(format, text).stream()).findFirst();
  }

  private static Optional<Instant> read(DateTimeFormatter format, String text) {
    try {
      return Optional.of(OffsetDateTime.parse(text, format).toInstant().truncatedTo(MILLIS));
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }
}

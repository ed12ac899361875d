package postrider.core.event;

import java.util.Optional;
import java.util.UUID;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;
import postrider.core.Text;

/** An event's id: case-sensitive, and unique within its project. */
public record EventId(String value) {
  public static final String PATTERN = "^[A-Za-z0-9_:-]{1,128}$";
  private static final Pattern VALID = Pattern.compile(PATTERN);

  public EventId {
    check("id", value);
  }

  public static EventId of(String field, String text) {
    return new EventId(check(field, text));
  }

  public static Optional<EventId> parse(String text) {
    return Optional.of(text).filter(VALID.asMatchPredicate()).map(EventId::new);
  }

  /** A version 4 UUID. */
  public static EventId random(RandomGenerator random) {
    long high = (random.nextLong() & ~0xF000L) | 0x4000L;
    long low = (random.nextLong() >>> 2) | Long.MIN_VALUE;
    return new EventId(new UUID(high, low).toString());
  }

  private static String check(String field, String text) {
    return Text.matching(
        field,
        text,
        VALID,
        "a valid event id: 1 to 128 of the characters A-Z, a-z, 0-9, '_', ':' and '-'");
  }

  @Override
  public String toString() {
    return value;
  }
}

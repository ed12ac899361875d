package postrider.core.id;

import java.util.Optional;
import java.util.UUID;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;
import postrider.core.Bytes;
import postrider.core.Refusal;
import postrider.core.Text;

/**
 * An event's id: case-sensitive, and unique within its project. It is never dots alone, which
 * clients take out of a path.
 */
public record EventId(String value) {
  public static final String PATTERN = "^(?!\\.+$)[A-Za-z0-9_:.-]{1,256}$";
  private static final Pattern VALID = Pattern.compile(PATTERN);
  private static final String RULE =
      "a valid event id: 1 to 256 of the characters A-Z, a-z, 0-9, '_', ':', '.' and '-', but not dots alone";

  public EventId {
    Text.matching("id", value, VALID, RULE);
  }

  public static EventId of(String field, String text) {
    return new EventId(Text.matching(field, text, VALID, RULE));
  }

  public static Optional<EventId> parse(String text) {
    return Optional.of(text).filter(VALID.asMatchPredicate()).map(EventId::new);
  }

  /** An id in a path names no event if it is not valid. */
  public static EventId inPath(String text) {
    return parse(text).orElseThrow(() -> Refusal.notFound("event"));
  }

  /**
   * Returns the key itself if it is a valid id, and otherwise an id derived from it. This must
   * never change, or a publish that is repeated across an upgrade would create a second event.
   */
  public static EventId forKey(String key) {
    return parse(key).orElseGet(() -> new EventId("idk_" + Bytes.hash(key).substring(0, 40)));
  }

  /** A version 4 UUID. */
  public static EventId random(RandomGenerator random) {
    long high = (random.nextLong() & ~0xF000L) | 0x4000L;
    long low = (random.nextLong() >>> 2) | Long.MIN_VALUE;
    return new EventId(new UUID(high, low).toString());
  }

  @Override
  public String toString() {
    return value;
  }
}

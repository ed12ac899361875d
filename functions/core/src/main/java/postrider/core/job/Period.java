package postrider.core.job;

import java.time.Instant;
import postrider.core.Refusal;
import postrider.core.json.Fields;

/** The times {@code t} with {@code since <= t < until}. */
public record Period(Instant since, Instant until) {
  /** A job never reaches past its own start, or it would chase the work that it causes. */
  public static Period read(Fields body, Instant now) {
    Instant since = body.time("since").orElseThrow(() -> body.missing("since"));
    Instant until = body.time("until").filter(now::isAfter).orElse(now);
    if (since.isAfter(until)) {
      throw Refusal.invalid("'since' must not be after 'until', or in the future.");
    }
    return new Period(since, until);
  }

  public boolean contains(Instant time) {
    return !time.isBefore(since) && time.isBefore(until);
  }
}

package postrider.core;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The times {@code t} with {@code since <= t < until}. */
public record Period(Instant since, Instant until) {
  /** A job never reaches past its own start, or it would chase the work that it causes. */
  public static Period ofJob(Instant since, Optional<Instant> end, Instant now) {
    Instant until = Times.earlier(end.orElse(now), now);
    if (since.isAfter(until)) {
      throw Refusal.field("since", "must not be after 'until', or in the future.");
    }
    return new Period(since, until);
  }

  /** The millisecond that begins at the time. */
  public static Period at(Instant time) {
    return new Period(time, time.plusMillis(1));
  }

  /** The part of the period from that time on, or the empty period at its end if there is none. */
  public Period from(Instant earliest) {
    return new Period(Times.earlier(Times.later(since, earliest), until), until);
  }

  /** The shortest period that holds both. */
  public Period joined(Period other) {
    return new Period(Times.earlier(since, other.since), Times.later(until, other.until));
  }

  /**
   * The requested period, cut to the retention. By default it is {@code defaultLength} up to now. A
   * period that starts much earlier is refused, because partial figures would look complete.
   */
  public static Period served(
      Optional<Instant> since,
      Optional<Instant> until,
      Duration defaultLength,
      Duration retention,
      Instant now) {
    Instant earliest = now.minus(retention);
    Instant end = Times.earlier(until.orElse(now), now);
    Instant start = since.orElse(end.minus(defaultLength));
    // A day's grace lets a caller ask from midnight, or by a clock that is behind.
    if ((since.isPresent() || until.isPresent())
        && (start.isBefore(earliest.minus(Duration.ofDays(1))) || end.isBefore(earliest))) {
      String what = since.isPresent() ? "'since' is" : "'until' ends a period that starts";
      String advice = "Give " + Times.format(earliest) + " or later as the start.";
      throw Refusal.invalid("period_not_kept", what + " earlier than what is kept. " + advice)
          .about(since.isPresent() ? "since" : "until");
    }
    UnaryOperator<Instant> served = time -> Times.later(earliest, Times.earlier(time, now));
    return new Period(served.apply(start), served.apply(end));
  }
}

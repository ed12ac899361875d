package postrider.core.event;

import java.time.Duration;
import java.time.Instant;
import postrider.core.Times;
import postrider.core.id.EventKey;
import postrider.core.id.ProjectId;

/**
 * An accepted event without its payload: all that fan-out and the lists need.
 *
 * @param expiresAt when the API stops serving it; its deliveries can keep it for longer
 */
public record Event(ProjectId project, EventKey key, EventHeader header, Instant expiresAt) {
  /**
   * The row outlasts the retention by this margin, which covers the default retry schedule (38
   * hours at most).
   */
  public static final Duration MARGIN = Duration.ofDays(2);

  public static Event accepted(
      ProjectId project, EventHeader header, Instant now, int shards, Duration retention) {
    return new Event(project, EventKey.of(header.id(), now, shards), header, now.plus(retention));
  }

  /** Until when its row lasts, unless a delivery needs it for longer. */
  public Instant keptUntil() {
    return expiresAt.plus(MARGIN);
  }

  /** Its deliveries' rows must last until then, because the stream can repeat it for 24 hours. */
  public static Instant rememberedUntil(EventKey key, Instant expiresAt) {
    return Times.later(expiresAt, key.acceptedAt().plus(Duration.ofHours(25)));
  }

  /**
   * Whether deliveries may still be created. After that time a missing row may be a delivered one
   * that has expired, and creating it would send the event again.
   */
  public boolean takesDeliveriesAt(Instant now) {
    return now.plus(Duration.ofMinutes(2)).isBefore(rememberedUntil(key, expiresAt));
  }

  public boolean isServedAt(Instant now) {
    return now.isBefore(expiresAt);
  }
}

package postrider.store.delivery;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import postrider.core.delivery.Delivery;
import postrider.core.event.Event;

/**
 * A delivery as it was read or written. Saving over it works only while the row is unchanged.
 *
 * @param eventKeptUntil its event's row is known to last until then
 * @param job the mark of the job that made it, or last retried it
 */
public record StoredDelivery(
    Delivery delivery, long revision, Instant eventKeptUntil, @Nullable String job) {
  private static final long UNWRITTEN = 0;

  /** Returns a delivery that has no row yet. */
  public static StoredDelivery unwritten(Event event, Delivery delivery) {
    return new StoredDelivery(delivery, UNWRITTEN, event.keptUntil(), null);
  }

  public boolean isWritten() {
    return revision != UNWRITTEN;
  }

  /** Saving over the result leaves the mark on the row. */
  public StoredDelivery markedBy(@Nullable String mark) {
    return new StoredDelivery(delivery, revision, eventKeptUntil, mark);
  }
}

package postrider.store.delivery;

import java.time.Instant;
import postrider.core.delivery.Delivery;

/**
 * A delivery as it was read or written. Saving over it works only while the row is unchanged.
 *
 * @param eventKeptUntil its event's row is known to last until then
 */
public record StoredDelivery(Delivery delivery, long revision, Instant eventKeptUntil) {}

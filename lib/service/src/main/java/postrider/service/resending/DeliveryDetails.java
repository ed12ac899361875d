package postrider.service.resending;

import java.util.Optional;
import postrider.core.delivery.Delivery;
import postrider.service.ordering.Sequencer;

/**
 * A delivery, with what it waits for and what a user can do with it now.
 *
 * @param inGroup whether later deliveries of its ordering group wait for it
 */
public record DeliveryDetails(
    Delivery delivery,
    boolean inGroup,
    Optional<Sequencer.Wait> blockedBy,
    boolean canRetry,
    boolean canSkip) {}

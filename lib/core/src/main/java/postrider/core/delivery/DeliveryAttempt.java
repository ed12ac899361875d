package postrider.core.delivery;

import java.util.List;
import postrider.core.id.EndpointId;

/** An attempt together with its delivery. */
public record DeliveryAttempt(Delivery delivery, Attempt attempt) {
  public static List<DeliveryAttempt> of(Delivery delivery, List<Attempt> attempts) {
    return attempts.stream().map(attempt -> new DeliveryAttempt(delivery, attempt)).toList();
  }

  public EndpointId endpoint() {
    return delivery.id().endpoint();
  }
}

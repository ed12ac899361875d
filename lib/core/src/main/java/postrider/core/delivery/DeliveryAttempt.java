package postrider.core.delivery;

import java.util.List;

/** An attempt, with the delivery that it is of. */
public record DeliveryAttempt(Delivery delivery, Attempt attempt) {
  public static List<DeliveryAttempt> of(Delivery delivery, List<Attempt> attempts) {
    return attempts.stream().map(attempt -> new DeliveryAttempt(delivery, attempt)).toList();
  }
}

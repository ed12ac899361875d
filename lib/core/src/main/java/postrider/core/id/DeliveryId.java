package postrider.core.id;

import java.util.Optional;
import java.util.regex.Pattern;
import postrider.core.Bytes;
import postrider.core.Refusal;
import postrider.core.Text;

/**
 * A delivery's id. It is derived from the event and the endpoint, so a repeated fan-out cannot
 * create two deliveries.
 *
 * @param job for a delivered event that is sent again, the digits of the replay or of {@link
 *     #next}; otherwise empty
 */
public record DeliveryId(EventKey event, EndpointId endpoint, String job) {
  private static final Pattern VALID = Pattern.compile("dlv_[0-9a-f]{49}([0-9a-f]{16})?");
  private static final int JOB_AT = EventKey.LENGTH + 16;

  public DeliveryId(EventKey event, EndpointId endpoint) {
    this(event, endpoint, "");
  }

  public static Optional<DeliveryId> parse(String text) {
    return Optional.of(text)
        .filter(VALID.asMatchPredicate())
        .map(id -> fromDigits(id.substring(4)));
  }

  public static DeliveryId of(String field, String text) {
    String wrong = "has " + Text.quoted(text) + ", which is no delivery's id.";
    return parse(text).orElseThrow(() -> Refusal.field(field, wrong));
  }

  public static DeliveryId fromDigits(String digits) {
    return new DeliveryId(
        new EventKey(digits.substring(0, EventKey.LENGTH)),
        new EndpointId(digits.substring(EventKey.LENGTH, JOB_AT)),
        digits.substring(JOB_AT));
  }

  public DeliveryId sentAgainBy(String jobDigits) {
    return new DeliveryId(event, endpoint, jobDigits);
  }

  /** The id of the delivery that sends this event to this endpoint once more. */
  public DeliveryId next() {
    return sentAgainBy(Bytes.hash(digits()).substring(0, 16));
  }

  /** The digits sort by when the event was accepted. */
  public String digits() {
    return event.value() + endpoint.digits() + job;
  }

  @Override
  public String toString() {
    return "dlv_" + digits();
  }
}

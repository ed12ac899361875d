package postrider.core.event;

import java.util.Optional;
import java.util.regex.Pattern;
import postrider.core.Text;

/** What kind of thing happened, such as {@code invoice.paid}. */
public record EventType(String value) {
  public static final String PATTERN = "^[A-Za-z0-9_.:/-]{1,128}$";
  private static final Pattern VALID = Pattern.compile(PATTERN);
  private static final String RULE =
      "1 to 128 of the characters A-Z, a-z, 0-9, '_', '.', ':', '/' and '-'";

  public static final EventType DELIVERY_FAILED = new EventType("webhook_delivery.failed");
  public static final EventType DELIVERY_EXPIRED = new EventType("webhook_delivery.expired");
  public static final EventType RETRY_REQUESTED = new EventType("webhook_delivery.retry_requested");

  public static final EventType ENDPOINT_SUSPENDED = new EventType("webhook_endpoint.suspended");
  public static final EventType ENDPOINT_RECOVERED = new EventType("webhook_endpoint.recovered");
  public static final EventType ENDPOINT_FAILING = new EventType("webhook_endpoint.failing");
  public static final EventType ENDPOINT_HEALTHY = new EventType("webhook_endpoint.healthy");
  public static final EventType ENDPOINT_TEST = new EventType("webhook_endpoint.test");

  public EventType {
    Text.matching("type", value, VALID, RULE);
  }

  public static EventType of(String field, String text) {
    return new EventType(Text.matching(field, text, VALID, RULE));
  }

  public static Optional<EventType> parse(String text) {
    return Optional.of(text).filter(VALID.asMatchPredicate()).map(EventType::new);
  }

  /** Whether this is one of the types that only Postrider records. */
  public boolean isService() {
    return value.startsWith("webhook_delivery.") || value.startsWith("webhook_endpoint.");
  }

  /** Whether the operator is alerted to it too. */
  public boolean isAlert() {
    return isService() && !equals(ENDPOINT_TEST);
  }

  @Override
  public String toString() {
    return value;
  }
}

package postrider.core.delivery;

import java.util.Locale;
import java.util.stream.Stream;
import postrider.core.Refusal;
import postrider.core.Text;

/** A delivery's state as the API names it. */
public enum DeliveryStatus {
  PENDING,
  DELIVERED,
  FAILED;

  public static DeliveryStatus parse(String text) {
    return Stream.of(values())
        .filter(status -> status.name().equalsIgnoreCase(text))
        .findAny()
        .orElseThrow(
            () ->
                Refusal.invalid(
                    "'status' must be pending, delivered or failed; it is "
                        + Text.quoted(text)
                        + "."));
  }

  public String code() {
    return name().toLowerCase(Locale.ROOT);
  }
}

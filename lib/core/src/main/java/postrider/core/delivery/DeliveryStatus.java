package postrider.core.delivery;

import postrider.core.Text;

/** A delivery's state as the API names it. */
public enum DeliveryStatus {
  PENDING,
  DELIVERED,
  FAILED;

  public String code() {
    return Text.code(this);
  }
}

package postrider.simulation;

import java.util.Set;

/** What the model has observed of a delivery since its creation. */
final class KnownDelivery {
  final String id;
  final KnownEvent event;
  final String endpoint;
  final boolean sentAgain;
  final Lambda.Kind creator;

  /** This span begins at the start of the function that created the delivery. */
  final Span creation;

  Item row = Item.NONE;
  Lambda.Run leaseHolder;

  /** The status that the receiver returned under the latest lease, or zero if it got no request. */
  int answered;

  boolean wasHead;
  boolean acknowledged;
  boolean mayBeSkipped;

  /** This is kept from the last write, so it is still known after the row has expired. */
  boolean failedInGroup;

  int timesFailed;
  int expectedFailureEvents;
  long deliveredAt = Long.MAX_VALUE;

  /**
   * How many messages the sweeper has sent since anything else wrote the row, and when that write
   * was.
   */
  int sweeperMessages;

  long waitingSince;

  /**
   * The id is {@code dlv_}, 33 digits for the event, 16 for the endpoint, and more if it was sent
   * again.
   */
  KnownDelivery(String id, KnownEvent event, Lambda.Kind creator, Span creation) {
    this.id = id;
    this.event = event;
    this.endpoint = "ep_" + id.substring(37, 53);
    this.sentAgain = id.length() > 53;
    this.creator = creator;
    this.creation = creation;
  }

  boolean hasFailed() {
    return isFailure(row);
  }

  boolean isAborted() {
    return Set.of("endpoint_deleted", "event_erased").contains(row.text("why"));
  }

  boolean isSkipped() {
    return row.text("why").equals("skipped");
  }

  boolean isUnfinished() {
    return Set.of("pending", "held").contains(row.text("is"));
  }

  static boolean isFailure(Item row) {
    return Set.of("failed", "givenUp").contains(row.text("is"));
  }

  @Override
  public String toString() {
    return event + " to ep_" + id.substring(37);
  }
}

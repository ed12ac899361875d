package postrider.simulation;

import java.util.Set;

/** A delivery that was seen to be created, and what has been seen of it since. */
final class KnownDelivery {
  final String id;
  final KnownEvent event;
  final String endpoint;
  final boolean sentAgain;
  final Lambda.Kind creator;

  /** From the start of the function that created it. */
  final Span creation;

  Item row = Item.NONE;
  Lambda.Run leaseHolder;

  /** What the receiver answered under the latest lease; zero if it was not asked. */
  int answered;

  boolean wasHead;
  boolean acknowledged;
  boolean mayBeSkipped;

  /** As it was last written, which outlasts its row. */
  boolean failedInGroup;

  int timesFailed;
  int timesAnnounced;
  long deliveredAt = Long.MAX_VALUE;

  /** The sweeper's messages since anybody else wrote the row, and when that was. */
  int reminders;

  long waitingSince;

  /** The id is {@code dlv_}, 33 digits of the event, 16 of the endpoint, and any of a replay. */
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

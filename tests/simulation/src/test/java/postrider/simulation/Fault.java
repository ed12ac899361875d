package postrider.simulation;

/** The faults that can be injected, each with its base probability at each opportunity. */
enum Fault {
  ERROR_BEFORE_CALL(0.04),
  ERROR_AFTER_CALL(0.1),
  CALL_REPEATED_BY_SDK(0.3),
  THROTTLING(0.015),
  TRANSACTION_CONFLICT(0.2),
  PARTIAL_BATCH_READ(0.3),
  PARTIAL_BATCH_SEND(0.25),
  PARTIAL_BATCH_WRITE(0.4),
  LAGGING_INDEX(0.9),
  CRASH(0.012),
  OUT_OF_TIME(0.1),
  FREEZE(0.012),
  FREEZE_PAST_LEASE(0.12),
  DUPLICATE_MESSAGE(0.3),
  LATE_MESSAGE(0.2),
  LOST_MESSAGE(0.1),
  DEAD_LETTER(0.03),
  PURGED_QUEUE(0.02),
  REPLAYED_STREAM_RECORD(0.4),
  LOST_STREAM_BATCH(0.08),
  DISCARDED_STREAM_BATCH(0.08),
  /** A later release wrote the row, and was then rolled back. */
  UNREADABLE_ROW(0.15),
  CHANGED_SETTINGS(0.5),
  ROLLBACK(0.3),
  /** This fault follows from the rows' own TTLs, so it needs no probability. */
  TTL_DELETE(0);

  final double odds;

  Fault(double odds) {
    this.odds = odds;
  }
}

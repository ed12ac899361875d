package postrider.alerts;

import postrider.store.event.StoredEvent;

/** Somewhere that service events go. Each exists only if it is configured. */
interface AlertSink {
  /** Throws if it is to be offered again. */
  void put(StoredEvent alert);

  /** Runs on a schedule, for an outlet that keeps some alerts back. */
  default void sendPostponed() {}
}

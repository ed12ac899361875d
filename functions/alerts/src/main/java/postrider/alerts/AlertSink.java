package postrider.alerts;

import postrider.store.event.StoredEvent;

/** A destination for alerts. Each exists only if it is configured. */
interface AlertSink {
  /** Throws if the alert should be offered again. */
  void put(StoredEvent alert);

  /** Runs on a schedule, for a sink that postpones some alerts. */
  default void sendPostponed() {}
}

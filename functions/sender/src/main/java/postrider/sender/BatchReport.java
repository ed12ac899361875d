package postrider.sender;

import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.delivery.Attempt;
import postrider.store.queue.DeliveryMessage;

/** What has become of a batch's messages. */
final class BatchReport {
  private static final Logger LOG = LoggerFactory.getLogger(BatchReport.class);

  final Set<DeliveryMessage> faulty = ConcurrentHashMap.newKeySet();

  /** A metric's name, each time that it counts. */
  final Queue<String> counts = new ConcurrentLinkedQueue<>();

  /** An attempt that has ended. */
  record Attempted(DueDelivery due, Attempt attempt) {}

  /** Those that count towards their endpoints' health. */
  final Queue<Attempted> attempts = new ConcurrentLinkedQueue<>();

  void attempted(DueDelivery due, Attempt attempt) {
    // Or an endpoint that refuses news of its own health would turn for ever.
    if (attempt.outcome().error() == null
        || !due.context().stored().delivery().eventType().isAlert()) {
      attempts.add(new Attempted(due, attempt));
    }
  }

  void guard(DeliveryMessage message, Runnable work) {
    guard(List.of(message), work);
  }

  /** A fault of ours makes these messages come again, and no others. */
  void guard(List<DeliveryMessage> messages, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      LOG.atError()
          .setCause(e)
          .addKeyValue("project", messages.get(0).project())
          .addKeyValue("delivery", messages.get(0).delivery())
          .log("Could not handle a delivery");
      faulty.addAll(messages);
      counts.add("Faults");
    }
  }
}

package postrider.sender;

import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.delivery.Attempt;
import postrider.runtime.Deadline;
import postrider.store.queue.DeliveryMessage;

/** The time that a batch of messages has left, and what has happened to them so far. */
final class Batch {
  private static final Logger LOG = LoggerFactory.getLogger(Batch.class);

  final Deadline deadline;

  /** The messages that SQS must deliver again. */
  final Set<DeliveryMessage> faulty = ConcurrentHashMap.newKeySet();

  /** A metric's name is added once for each time that it counts. */
  final Queue<String> metricNames = new ConcurrentLinkedQueue<>();

  /** An attempt that has ended. */
  record Attempted(DueDelivery due, Attempt attempt) {}

  /** The attempts that count towards their endpoints' health. */
  final Queue<Attempted> attempts = new ConcurrentLinkedQueue<>();

  Batch(Deadline deadline) {
    this.deadline = deadline;
  }

  void attempted(DueDelivery due, Attempt attempt) {
    // A failure to deliver an alert does not count. Otherwise an endpoint that refuses the events
    // about its own health would change health for ever.
    if (attempt.outcome().error() == null || !due.delivery().eventType().isAlert()) {
      attempts.add(new Attempted(due, attempt));
    }
  }

  void guard(DeliveryMessage message, Runnable work) {
    guard(List.of(message), work);
  }

  /** Runs the work. If it throws, SQS delivers these messages again, and no others of the batch. */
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
      metricNames.add("Faults");
    }
  }
}

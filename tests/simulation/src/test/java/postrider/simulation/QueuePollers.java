package postrider.simulation;

import static postrider.simulation.SimulationContext.MINUTE;
import static postrider.simulation.SimulationContext.SECOND;

import com.amazonaws.services.lambda.runtime.events.SQSBatchResponse;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import postrider.testing.MovedQueues.Queued;
import postrider.testing.Rig;

/** Simulates the worst behaviour of SQS and of Lambda's queue pollers. */
final class QueuePollers {
  private static final int MAX_RECEIVES = 5;

  private final Rig rig;
  private final SimulationContext sim;
  private final Lambda lambda;
  private final SweeperQueues sweeperQueues;
  private final String ingest;
  private final Set<String> unsent = new HashSet<>();
  private int made;

  QueuePollers(Rig rig, SimulationContext sim, Lambda lambda, SweeperQueues sweeperQueues) {
    this.rig = rig;
    this.sim = sim;
    this.lambda = lambda;
    this.sweeperQueues = sweeperQueues;
    this.ingest = rig.storage.output("INGEST_QUEUE");
  }

  /** Drops a message that the emulator accepted, but that the function was told had failed. */
  void dropMessage(String messageId) {
    unsent.add(messageId);
  }

  /** The time of sending is appended to the id, since each copy of a message keeps both. */
  void ingest(String messageId, String body) {
    String id = messageId + " " + sim.now();
    messages().add(new Queued(ingest, id, body, rig.clock.instant(), 0));
  }

  boolean isIngesting() {
    return messages().stream().anyMatch(message -> message.queueUrl().equals(ingest));
  }

  /** Hands one batch, in any order, to its function. Returns false if no message is visible. */
  boolean poll() {
    List<Queued> all = messages();
    var visible = new ArrayList<>(all);
    visible.removeIf(message -> message.visibleAt().toEpochMilli() > sim.now());
    if (visible.isEmpty()) {
      return false;
    }
    String url = sim.oneOf(visible).queueUrl();
    visible.removeIf(message -> !message.queueUrl().equals(url));
    // The ingest queue alone holds events that are in no table yet. SQS is trusted to keep those.
    boolean mayLose = !url.equals(ingest);
    if (mayLose && sim.injects(Fault.PURGED_QUEUE)) {
      all.removeIf(message -> message.queueUrl().equals(url));
      return true;
    }
    boolean jobs = url.equals(rig.storage.output("JOBS_QUEUE"));
    var batch = new ArrayList<Queued>();
    while (!visible.isEmpty() && batch.size() < (jobs ? 1 : 10)) {
      Queued message = sim.oneOf(visible);
      visible.remove(message);
      all.remove(message);
      if (survives(message, mayLose, all)) {
        batch.add(message);
      }
    }
    if (!batch.isEmpty()) {
      deliver(batch, jobs ? Lambda.Kind.JOB : mayLose ? Lambda.Kind.SENDER : Lambda.Kind.INGEST);
    }
    return true;
  }

  private boolean survives(Queued message, boolean mayLose, List<Queued> all) {
    if (mayLose && sim.injects(Fault.LOST_MESSAGE)) {
      return false;
    }
    if (mayLose && (message.receives() >= MAX_RECEIVES || sim.tries(Fault.DEAD_LETTER))) {
      sim.hit(Fault.DEAD_LETTER);
      sweeperQueues.add("DEAD_LETTER_QUEUE", message.body(), 0);
      return false;
    }
    if (sim.injects(Fault.LATE_MESSAGE)) {
      all.add(delayed(message, message.id()));
      return false;
    }
    if (sim.injects(Fault.DUPLICATE_MESSAGE)) {
      all.add(delayed(message, mayLose ? "copy" + made++ : message.id()));
    }
    return true;
  }

  private Queued delayed(Queued message, String id) {
    long delay = sim.between(0, sim.oneOf(List.of(0L, 40 * SECOND, 20 * MINUTE)));
    return new Queued(
        message.queueUrl(),
        id,
        message.body(),
        Instant.ofEpochMilli(sim.now() + delay),
        message.receives());
  }

  private void deliver(List<Queued> batch, Lambda.Kind kind) {
    var event = new SQSEvent();
    event.setRecords(batch.stream().map(QueuePollers::record).toList());
    String url = batch.get(0).queueUrl();
    Optional<SQSBatchResponse> reply =
        lambda.invoke(
            kind,
            (handlers, invocation) ->
                handlers.consumers().get(url).handleRequest(event, invocation));
    for (Queued message : batch) {
      if (reply.isEmpty()
          || reply.get().getBatchItemFailures().stream()
              .anyMatch(
                  failure -> failure.getItemIdentifier().equals(record(message).getMessageId()))) {
        rig.queues.giveBack(message);
      }
    }
  }

  private static SQSEvent.SQSMessage record(Queued message) {
    SQSEvent.SQSMessage record = message.record();
    String[] parts = message.id().split(" ", -1);
    if (parts.length == 2) {
      record.setMessageId(parts[0]);
      record.setAttributes(Map.of("SentTimestamp", parts[1]));
    }
    return record;
  }

  private List<Queued> messages() {
    List<Queued> all = rig.queues.messages();
    all.removeIf(message -> unsent.remove(message.id()));
    return all;
  }
}

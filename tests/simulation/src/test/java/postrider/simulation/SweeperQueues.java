package postrider.simulation;

import static postrider.simulation.SimulationContext.MINUTE;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import postrider.testing.Rig;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.SdkResponse;
import software.amazon.awssdk.services.sqs.model.DeleteMessageBatchRequest;
import software.amazon.awssdk.services.sqs.model.ReceiveMessageRequest;
import software.amazon.awssdk.services.sqs.model.ReceiveMessageResponse;

/**
 * Puts the two queues that the sweeper polls, for dead letters and discarded batches, on the test's
 * clock.
 */
final class SweeperQueues {
  private record ScheduledAction(long at, Runnable action) {}

  private final Rig rig;
  private final SimulationContext sim;
  private final List<ScheduledAction> scheduled = new ArrayList<>();
  private final Set<String> received = new HashSet<>();
  private int waiting;

  SweeperQueues(Rig rig, SimulationContext sim) {
    this.rig = rig;
    this.sim = sim;
  }

  void add(String queue, String body, long delay) {
    waiting++;
    scheduled.add(
        new ScheduledAction(
            sim.now() + delay,
            () ->
                rig.sqs.sendMessage(
                    send -> send.queueUrl(rig.storage.output(queue)).messageBody(body))));
  }

  boolean isEmpty() {
    return waiting == 0;
  }

  void catchUp() {
    List<ScheduledAction> due = scheduled.stream().filter(one -> one.at() <= sim.now()).toList();
    scheduled.removeAll(due);
    due.forEach(one -> one.action().run());
  }

  /** The emulator must not show a message again by the real clock. */
  SdkRequest prepare(SdkRequest request) {
    return request instanceof ReceiveMessageRequest receive
        ? receive.toBuilder().visibilityTimeout(12 * 3600).build()
        : request;
  }

  void succeeded(SdkRequest request, SdkResponse response) {
    if (response instanceof ReceiveMessageResponse batch) {
      String url = ((ReceiveMessageRequest) request).queueUrl();
      for (var message : batch.messages()) {
        received.add(message.receiptHandle());
        scheduled.add(
            new ScheduledAction(
                sim.now() + 2 * MINUTE, () -> showAgain(url, message.receiptHandle())));
      }
    } else if (request instanceof DeleteMessageBatchRequest delete) {
      delete.entries().forEach(entry -> waiting -= received.remove(entry.receiptHandle()) ? 1 : 0);
    }
  }

  private void showAgain(String url, String receipt) {
    if (received.remove(receipt)) {
      rig.sqs.changeMessageVisibility(
          change -> change.queueUrl(url).receiptHandle(receipt).visibilityTimeout(0));
    }
  }
}

package postrider.simulation;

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
 * Puts the queues that the sweeper reads by itself on the moved clock: dead letters, and discarded
 * batches.
 */
final class Quarantine {
  private record Later(long at, Runnable action) {}

  private final Rig rig;
  private final Fate fate;
  private final List<Later> later = new ArrayList<>();
  private final Set<String> received = new HashSet<>();
  private int waiting;

  Quarantine(Rig rig, Fate fate) {
    this.rig = rig;
    this.fate = fate;
  }

  void add(String queue, String body, long delay) {
    waiting++;
    later.add(
        new Later(
            fate.now() + delay,
            () ->
                rig.sqs.sendMessage(
                    send -> send.queueUrl(rig.storage.output(queue)).messageBody(body))));
  }

  boolean isEmpty() {
    return waiting == 0;
  }

  void catchUp() {
    List<Later> due = later.stream().filter(one -> one.at() <= fate.now()).toList();
    later.removeAll(due);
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
        later.add(
            new Later(fate.now() + 2 * Fate.MINUTE, () -> showAgain(url, message.receiptHandle())));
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

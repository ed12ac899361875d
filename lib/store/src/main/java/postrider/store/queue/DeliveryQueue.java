package postrider.store.queue;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.Times;
import postrider.core.delivery.Source;
import postrider.runtime.Parallel;
import postrider.runtime.settings.Variables;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;

/** Sends messages to the sender's two queues, each delayed until its attempt is due. */
@Singleton
public final class DeliveryQueue {
  private static final Logger LOG = LoggerFactory.getLogger(DeliveryQueue.class);

  private record Post(DeliveryMessage given, DeliveryMessage sent, Instant visibleAt) {}

  private final SqsClient sqs;
  private final String freshUrl;
  private final String slowUrl;
  private final Parallel parallel;
  private final Clock clock;

  DeliveryQueue(SqsClient sqs, Variables variables, Parallel parallel, Clock clock) {
    this.sqs = sqs;
    this.freshUrl = variables.required("POSTRIDER_FRESH_QUEUE");
    this.slowUrl = variables.required("POSTRIDER_SLOW_QUEUE");
    this.parallel = parallel;
    this.clock = clock;
  }

  /** Returns the messages that may not have been sent. If nobody tries again, the sweeper will. */
  public List<DeliveryMessage> send(List<DeliveryMessage> messages) {
    return post(messages.stream().map(one -> new Post(one, one, one.due())).toList());
  }

  /** Puts messages on the slow queue, and returns those that may not have got there. */
  public List<DeliveryMessage> requeue(List<DeliveryMessage> messages) {
    Instant soon = clock.instant().plusSeconds(1);
    var posts = new ArrayList<Post>();
    for (DeliveryMessage one : messages) {
      Instant visibleAt =
          one.source() == Source.RELEASED ? Times.later(soon, one.due()) : one.due();
      posts.add(new Post(one, one.requeued(), visibleAt));
    }
    return post(posts);
  }

  private List<DeliveryMessage> post(List<Post> posts) {
    var byQueue = posts.stream().collect(Collectors.partitioningBy(post -> post.sent().slow()));
    var batches = new ArrayList<List<Post>>();
    byQueue.values().forEach(own -> batches.addAll(Parallel.chunks(own, Messages.BATCH)));
    return parallel.map(batches, this::sendBatch).stream()
        .flatMap(List::stream)
        .map(Post::given)
        .toList();
  }

  private List<Post> sendBatch(List<Post> batch) {
    try {
      List<Post> unsent = trySend(batch);
      return unsent.isEmpty() ? unsent : trySend(unsent);
    } catch (SdkException | CancellationException e) {
      LOG.warn("Could not queue deliveries", e);
      return batch;
    }
  }

  /** SendMessageBatch can fail in part under HTTP 200. */
  private List<Post> trySend(List<Post> batch) {
    String url = batch.get(0).sent().slow() ? slowUrl : freshUrl;
    var entries = Messages.entries(batch, this::entry);
    return sqs.sendMessageBatch(send -> send.queueUrl(url).entries(entries)).failed().stream()
        .map(failure -> batch.get(Integer.parseInt(failure.id())))
        .toList();
  }

  private SendMessageBatchRequestEntry entry(String id, Post post) {
    DeliveryMessage message = post.sent();
    return Messages.entry(id, message.body(), clock.instant(), post.visibleAt())
        // On a standard queue this turns on fair queuing. A group's id has at most 128 characters.
        .messageGroupId(
            message.slow()
                ? Integer.toHexString(message.project().value().hashCode())
                : message.delivery().endpoint().toString())
        .build();
  }
}

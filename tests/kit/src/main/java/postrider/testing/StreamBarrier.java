package postrider.testing;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import postrider.dev.emulator.Storage;
import postrider.dev.run.StreamSource;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItem;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItemsRequest;
import software.amazon.awssdk.services.dynamodb.streams.DynamoDbStreamsClient;

/**
 * Delays the reply to a put until the table's stream shows it. Like AWS, LocalStack fills a stream
 * a moment after it answers, but a test on the moved clock reads the stream at once.
 */
final class StreamBarrier implements ExecutionInterceptor {
  /** A put that changes nothing makes no record. */
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private final Map<String, Watched> tables;

  StreamBarrier(Storage storage, DynamoDbStreamsClient streams) {
    tables =
        Map.of(
            storage.output("EVENTS_TABLE"),
            new Watched(new StreamSource(streams, storage.output("EVENTS_STREAM")), "pk"),
            storage.output("OUTBOX_TABLE"),
            new Watched(new StreamSource(streams, storage.output("OUTBOX_STREAM")), "id"));
  }

  /** This runs before any hook that drops the reply. */
  @Override
  public void afterUnmarshalling(
      Context.AfterUnmarshalling context, ExecutionAttributes attributes) {
    if (TestEmulator.IS_LOCALSTACK) {
      puts(context.request())
          .filter(put -> tables.containsKey(put.getKey()))
          .forEach(put -> tables.get(put.getKey()).await(put.getValue()));
    }
  }

  private static Stream<Map.Entry<String, Map<String, AttributeValue>>> puts(SdkRequest request) {
    if (request instanceof TransactWriteItemsRequest transaction) {
      return transaction.transactItems().stream()
          .map(TransactWriteItem::put)
          .filter(Objects::nonNull)
          .map(put -> Map.entry(put.tableName(), put.item()));
    }
    return request instanceof PutItemRequest put
        ? Stream.of(Map.entry(put.tableName(), put.item()))
        : Stream.empty();
  }

  /** A stream, and for each key how many of its records no put has claimed. */
  private record Watched(StreamSource stream, String key, Map<String, Integer> unclaimed) {
    Watched(StreamSource stream, String key) {
      this(stream, key, new HashMap<>());
    }

    synchronized void await(Map<String, AttributeValue> item) {
      String wanted = item.get(key).s();
      long giveUp = System.nanoTime() + TIMEOUT.toNanos();
      while (!unclaimed.containsKey(wanted) && System.nanoTime() < giveUp) {
        LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
        stream.read().stream()
            .filter(record -> !record.getEventName().equals("REMOVE"))
            .forEach(
                record ->
                    unclaimed.merge(
                        record.getDynamodb().getKeys().get(key).getS(), 1, Integer::sum));
      }
      unclaimed.computeIfPresent(wanted, (same, count) -> count == 1 ? null : count - 1);
    }
  }
}

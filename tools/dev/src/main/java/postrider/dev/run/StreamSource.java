package postrider.dev.run;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestHandler;
import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import com.amazonaws.services.lambda.runtime.events.DynamodbEvent.DynamodbStreamRecord;
import com.amazonaws.services.lambda.runtime.events.StreamsEventResponse;
import com.amazonaws.services.lambda.runtime.events.models.dynamodb.AttributeValue;
import com.amazonaws.services.lambda.runtime.events.models.dynamodb.StreamRecord;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.dynamodb.model.Record;
import software.amazon.awssdk.services.dynamodb.model.Shard;
import software.amazon.awssdk.services.dynamodb.model.ShardIteratorType;
import software.amazon.awssdk.services.dynamodb.streams.DynamoDbStreamsClient;

/**
 * Plays Lambda's stream poller: from the oldest record on, and again from the first that failed.
 */
public final class StreamSource {
  /** As {@code template.yaml} has it. */
  private static final int BATCH_SIZE = 100;

  private final DynamoDbStreamsClient streams;
  private final String arn;
  private final Map<String, String> iterators = new LinkedHashMap<>();
  private List<DynamodbStreamRecord> unfinished = List.of();

  private volatile boolean full;

  public StreamSource(DynamoDbStreamsClient streams, String arn) {
    this.streams = streams;
    this.arn = arn;
  }

  /**
   * Hands over one batch. Returns false if there was none, and throws if not all of it was
   * finished.
   */
  public synchronized boolean deliver(
      RequestHandler<DynamodbEvent, StreamsEventResponse> handler, Context invocation) {
    List<DynamodbStreamRecord> batch = unfinished.isEmpty() ? read() : unfinished;
    if (batch.isEmpty()) {
      return false;
    }
    unfinished = batch;
    full = batch.size() == BATCH_SIZE;
    var event = new DynamodbEvent();
    event.setRecords(batch);
    List<String> failed =
        handler.handleRequest(event, invocation).getBatchItemFailures().stream()
            .map(StreamsEventResponse.BatchItemFailure::getItemIdentifier)
            .toList();
    unfinished =
        batch.stream()
            .dropWhile(record -> !failed.contains(record.getDynamodb().getSequenceNumber()))
            .toList();
    if (!unfinished.isEmpty()) {
      throw new IllegalStateException(unfinished.size() + " stream records are unfinished");
    }
    return true;
  }

  boolean wasFull() {
    return full;
  }

  /** The next records of the first shard that has any. */
  public synchronized List<DynamodbStreamRecord> read() {
    if (iterators.isEmpty()) {
      for (Shard shard :
          streams
              .describeStream(describe -> describe.streamArn(arn))
              .streamDescription()
              .shards()) {
        iterators.put(
            shard.shardId(),
            streams
                .getShardIterator(
                    get ->
                        get.streamArn(arn)
                            .shardId(shard.shardId())
                            .shardIteratorType(ShardIteratorType.TRIM_HORIZON))
                .shardIterator());
      }
    }
    try {
      for (String shard : List.copyOf(iterators.keySet())) {
        var page =
            streams.getRecords(get -> get.shardIterator(iterators.get(shard)).limit(BATCH_SIZE));
        iterators.compute(shard, (unused, old) -> page.nextShardIterator());
        if (!page.records().isEmpty()) {
          return page.records().stream().map(StreamSource::record).toList();
        }
      }
      return List.of();
    } catch (SdkException e) {
      // An iterator expires, say while a laptop sleeps. Reading it all again does no harm.
      iterators.clear();
      throw e;
    }
  }

  private static DynamodbStreamRecord record(Record source) {
    var record = new DynamodbStreamRecord();
    record.setEventName(source.eventNameAsString());
    record.setDynamodb(
        new StreamRecord()
            .withSequenceNumber(source.dynamodb().sequenceNumber())
            .withKeys(image(source.dynamodb().keys()))
            .withNewImage(image(source.dynamodb().newImage())));
    return record;
  }

  private static Map<String, AttributeValue> image(
      Map<String, software.amazon.awssdk.services.dynamodb.model.AttributeValue> item) {
    var image = new HashMap<String, AttributeValue>();
    item.forEach(
        (name, value) ->
            image.put(
                name,
                new AttributeValue()
                    .withS(value.s())
                    .withN(value.n())
                    .withB(value.b() == null ? null : value.b().asByteBuffer())));
    return image;
  }
}

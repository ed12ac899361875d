package postrider.dev.run;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestHandler;
import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import com.amazonaws.services.lambda.runtime.events.DynamodbEvent.DynamodbStreamRecord;
import com.amazonaws.services.lambda.runtime.events.StreamsEventResponse;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.dynamodb.model.GetShardIteratorRequest;
import software.amazon.awssdk.services.dynamodb.model.Shard;
import software.amazon.awssdk.services.dynamodb.model.ShardIteratorType;
import software.amazon.awssdk.services.dynamodb.streams.DynamoDbStreamsClient;

/**
 * Plays Lambda's stream poller. It starts at its checkpoint, or else at the oldest record, and
 * repeats a batch from the first record that failed.
 */
public final class StreamSource {
  /** As {@code template.yaml} has it. */
  private static final int BATCH_SIZE = 100;

  private final DynamoDbStreamsClient streams;
  private final String arn;
  private final Map<String, String> checkpoints;
  private final Map<String, String> iterators = new LinkedHashMap<>();
  private List<DynamodbStreamRecord> unfinished = List.of();
  private String shardOfBatch = "";
  private volatile boolean full;

  public StreamSource(DynamoDbStreamsClient streams, String arn) {
    this(streams, arn, new HashMap<>());
  }

  /**
   * @param checkpoints the last sequence number that was finished in each shard; kept up to date
   */
  StreamSource(DynamoDbStreamsClient streams, String arn, Map<String, String> checkpoints) {
    this.streams = streams;
    this.arn = arn;
    this.checkpoints = checkpoints;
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
    checkpoints.put(
        key(shardOfBatch), batch.get(batch.size() - 1).getDynamodb().getSequenceNumber());
    return true;
  }

  boolean wasFull() {
    return full;
  }

  /** The next records of the first shard that has any. */
  public synchronized List<DynamodbStreamRecord> read() {
    try {
      if (iterators.isEmpty()) {
        for (Shard shard :
            streams
                .describeStream(describe -> describe.streamArn(arn))
                .streamDescription()
                .shards()) {
          iterators.put(shard.shardId(), open(shard.shardId()));
        }
      }
      for (String shard : List.copyOf(iterators.keySet())) {
        var page =
            streams.getRecords(get -> get.shardIterator(iterators.get(shard)).limit(BATCH_SIZE));
        iterators.compute(shard, (unused, old) -> page.nextShardIterator());
        if (!page.records().isEmpty()) {
          shardOfBatch = shard;
          return page.records().stream().map(record -> StreamRecords.of(record, arn)).toList();
        }
      }
      return List.of();
    } catch (SdkException e) {
      // An iterator expires, say while a laptop sleeps.
      iterators.clear();
      throw e;
    }
  }

  private String open(String shard) {
    var request = GetShardIteratorRequest.builder().streamArn(arn).shardId(shard);
    String checkpoint = checkpoints.get(key(shard));
    if (checkpoint != null) {
      try {
        return streams
            .getShardIterator(
                request
                    .copy()
                    .shardIteratorType(ShardIteratorType.AFTER_SEQUENCE_NUMBER)
                    .sequenceNumber(checkpoint)
                    .build())
            .shardIterator();
      } catch (AwsServiceException e) {
        // The stream no longer has that record, so all that it has is newer.
        checkpoints.remove(key(shard));
      }
    }
    return streams
        .getShardIterator(request.shardIteratorType(ShardIteratorType.TRIM_HORIZON).build())
        .shardIterator();
  }

  private String key(String shard) {
    return arn + "/" + shard;
  }
}

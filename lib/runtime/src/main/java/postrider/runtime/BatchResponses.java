package postrider.runtime;

import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import com.amazonaws.services.lambda.runtime.events.SQSBatchResponse;
import com.amazonaws.services.lambda.runtime.events.SQSBatchResponse.BatchItemFailure;
import com.amazonaws.services.lambda.runtime.events.StreamsEventResponse;
import java.util.Collection;
import java.util.List;

/** Tells Lambda which records of a batch to deliver again. */
public final class BatchResponses {
  private BatchResponses() {}

  public static SQSBatchResponse failing(Collection<String> messageIds) {
    return new SQSBatchResponse(messageIds.stream().map(BatchItemFailure::new).toList());
  }

  /** A stream starts again at the lowest record reported, so only the first one is reported. */
  public static StreamsEventResponse unfinished(List<DynamodbEvent.DynamodbStreamRecord> records) {
    return new StreamsEventResponse(
        records.stream()
            .limit(1)
            .map(record -> record.getDynamodb().getSequenceNumber())
            .map(StreamsEventResponse.BatchItemFailure::new)
            .toList());
  }
}

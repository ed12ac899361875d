package postrider.store;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.random.RandomGenerator;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.CancellationReason;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItem;
import software.amazon.awssdk.services.dynamodb.model.TransactionCanceledException;

/** Writes several rows, or none. */
@Singleton
public record Transactions(DynamoDbClient client, Clock clock, RandomGenerator random) {
  /** Returns the first step whose condition failed, if one did. */
  public Optional<Write> commit(List<Write> writes) {
    List<TransactWriteItem> steps = writes.stream().map(Write::step).toList();
    Retries retries = retries();
    while (true) {
      try {
        client.transactWriteItems(write -> write.transactItems(steps));
        return Optional.empty();
      } catch (TransactionCanceledException e) {
        List<String> reasons =
            e.cancellationReasons().stream().map(CancellationReason::code).toList();
        if (reasons.contains("ValidationError")) {
          throw e;
        }
        // After a conflict or throttling, DynamoDB has not checked every condition.
        if (reasons.contains("ConditionalCheckFailed")
            && Set.of("None", "ConditionalCheckFailed").containsAll(reasons)) {
          return Optional.of(writes.get(reasons.indexOf("ConditionalCheckFailed")));
        }
        if (reasons.contains("TransactionConflict")) {
          retries.afterLostRace();
        } else {
          retries.afterFailure("A transaction kept being cancelled");
        }
      }
    }
  }

  /** For a caller that reads, decides and writes again until it wins. */
  public Retries retries() {
    return new Retries(clock, random);
  }
}

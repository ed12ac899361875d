package postrider.publishing;

import static org.assertj.core.api.Assertions.assertThat;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;

import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import postrider.dev.run.Invocation;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.dynamodb.model.ScanRequest;
import software.amazon.awssdk.services.dynamodb.model.ScanResponse;

/** Tests the scheduled scan with more items than one run can get through. */
class OutboxScanTest {
  /** DynamoDB ends a page at 1 MB, which is 100 of these items. */
  static final String PADDING = " ".repeat(10_500);

  @AutoClose final Rig rig = Rig.start();
  final Tenant tenant = rig.tenant();

  @Test
  void anItemBehindMoreRejectedOnesThanARunCanReadIsReachedByLaterInstances() {
    IntStream.range(0, 250).forEach(i -> putRejected("a" + i));
    put("z", "", Map.of());

    for (int minute = 0; minute < 3; minute++) {
      try (var instance = new Rig(rig.storage, rig.clock, Rig.strict())) {
        // There is time for one page.
        scan(instance, () -> instance.aws.seen(ScanRequest.class).size() < 2);
      }
    }

    assertThat(tenant.all("/events")).map(event -> event.text("id")).containsExactly("z");
    assertThat(rig.rows("OUTBOX")).hasSize(250);
  }

  @Test
  void rejectedItemsCostAPageARunAndAfterTheLastPageComesTheFirst() {
    IntStream.range(0, 250).forEach(i -> putRejected("b" + i));
    var read = new AtomicInteger();
    rig.aws.after(
        (request, response) -> {
          read.addAndGet(response instanceof ScanResponse page ? page.scannedCount() : 0);
          return response;
        });

    scan(rig, () -> true);
    put("a", "", Map.of());
    scan(rig, () -> true);
    scan(rig, () -> true);

    assertThat(rig.aws.seen(ScanRequest.class)).hasSize(3);
    assertThat(read).hasValue(250);

    scan(rig, () -> true);
    assertThat(tenant.all("/events")).hasSize(1);
  }

  @Test
  void aBacklogOfSeveralPagesIsPublishedInOneRun() {
    IntStream.range(0, 15).forEach(i -> put("a" + i, PADDING.repeat(20), Map.of()));

    scan(rig, () -> true);

    assertThat(rig.aws.seen(ScanRequest.class)).hasSizeGreaterThan(2);
    assertThat(rig.rows("OUTBOX")).isEmpty();
  }

  @Test
  void itemsThatUseUpEveryRunByFailingDoNotHideTheRest() {
    IntStream.range(0, 60).forEach(i -> put("failing" + i, "", Map.of()));
    put("z", "", Map.of());
    var failures = new AtomicInteger();
    rig.aws.before(
        request -> {
          if (request instanceof PutItemRequest put
              && put.item().get("pk").s().contains("failing")) {
            failures.incrementAndGet();
            throw SdkClientException.create("timed out");
          }
          return request;
        });

    for (int minute = 0; minute < 4; minute++) {
      failures.set(0);
      scan(rig, () -> failures.get() < 20);
    }

    assertThat(tenant.all("/events")).map(event -> event.text("id")).containsExactly("z");
  }

  @Test
  void anOutboxOfOnePageCostsNoWrite() {
    putRejected("a");
    rig.aws.reset();

    scan(rig, () -> true);

    assertThat(rig.aws.seen())
        .map(request -> request.getClass().getSimpleName())
        .containsExactly("GetItemRequest", "ScanRequest");
  }

  private static void scan(Rig instance, BooleanSupplier hasTime) {
    instance
        .handlers
        .outbox()
        .handleRequest(
            new DynamodbEvent(),
            new Invocation(() -> hasTime.getAsBoolean() ? Invocation.TIMEOUT : Duration.ZERO));
  }

  private void putRejected(String id) {
    put(id, PADDING, Map.of("rejectedReason", "No project has the id given in 'projectId'."));
  }

  private void put(String id, String padding, Map<String, String> more) {
    var item =
        new HashMap<>(
            Map.of(
                "projectId", fromS(tenant.id()),
                "id", fromS(id),
                "body", fromS("{\"type\":\"t\",\"data\":{}}" + padding)));
    more.forEach((name, value) -> item.put(name, fromS(value)));
    rig.dynamo.putItem(put -> put.tableName(rig.storage.output("OUTBOX_TABLE")).item(item));
  }
}

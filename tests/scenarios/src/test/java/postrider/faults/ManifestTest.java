package postrider.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.client.Answer;
import postrider.delivery.Scenario;
import postrider.dev.run.Invocation;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.model.BatchExecuteStatementRequest;
import software.amazon.awssdk.services.dynamodb.model.ProvisionedThroughputExceededException;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryResponse;

/** Until its first attempt is over, a delivery is known only to a message and a manifest. */
class ManifestTest extends Scenario {
  static final Duration RECONCILED = Duration.ofSeconds(31);

  @Test
  void aQueuedDeliveryShowsUnderItsEventAtOnceAndInEveryListOnceReconciled() {
    String filter = "/webhook-deliveries?eventId=" + queueOne();
    Answer queued = tenant.all(filter).get(0);

    assertThat(queued.text("status")).isEqualTo("pending");
    assertThat(tenant.get("/webhook-deliveries/" + queued.text("id")).ok().text("endpointId"))
        .isEqualTo(hook.id());
    assertThat(tenant.attempts(queued)).isEmpty();
    assertThat(tenant.retry(queued).status()).isEqualTo(204);
    assertThat(tenant.all(filter + "&status=delivered")).isEmpty();
    assertThat(tenant.deliveries()).as("it has no row").isEmpty();

    reconcile();
    for (String list : List.of("", "?status=pending", "?endpointId=" + hook.id())) {
      assertThat(tenant.all("/webhook-deliveries" + list))
          .map(one -> one.text("id"))
          .containsExactly(queued.text("id"));
    }

    rig.settle();
    assertDelivery("delivered", 1);
    assertThat(tenant.delivery().text("createdAt")).isEqualTo(queued.text("createdAt"));
    assertThat(receiver.requests()).hasSize(1);
  }

  @Test
  void anEventsListPagesThroughRowsAndQueuedDeliveriesAlike() {
    IntStream.range(0, 4).forEach(i -> tenant.endpoint(receiver.url()));
    Hook.create(tenant, receiver, "eventTypes", List.of("other"));
    String event = queueOne();
    tenant.endpoint(receiver.url());
    rig.deliver(
        List.of(rig.queues.messages().remove(1), rig.queues.messages().remove(2)),
        Invocation.start());

    assertThat(tenant.all("/webhook-deliveries?limit=2&eventId=" + event))
        .map(one -> one.text("status"))
        .containsExactlyInAnyOrder("pending", "pending", "pending", "delivered", "delivered");
  }

  @Test
  void anotherProjectFindsNoQueuedDelivery() {
    String id = tenant.all("/webhook-deliveries?eventId=" + queueOne()).get(0).text("id");

    assertThat(rig.tenant().get("/webhook-deliveries/" + id).status()).isEqualTo(404);
  }

  @Test
  void reconcilingDuringTheAttemptCostsTheSenderNothing() {
    queueOne();
    rig.clock.advance(Duration.ofSeconds(29));
    var listed = new ArrayList<Answer>();
    Receiver.Behaviour reconciles =
        (request, socket) -> {
          rig.clock.advance(Duration.ofSeconds(2));
          rig.sweep();
          listed.addAll(tenant.all("/webhook-deliveries?status=pending"));
        };
    receiver.does(reconciles.then(Receiver.Behaviour.status(204)));

    rig.settle();

    assertThat(listed).hasSize(1);
    assertDelivery("delivered", 1);
    assertThat(row("DELIVERIES")).doesNotContainKey("st");
  }

  @Test
  void aSenderTakesOverTheRowThatTheReconcilerMadeAfterItsRead() {
    queueOne();
    rig.clock.advance(Duration.ofSeconds(29));
    var first = new AtomicBoolean(true);
    var message = rig.queues.receive();
    rig.aws.after(
        (request, response) -> {
          if (first.getAndSet(false)) {
            rig.clock.advance(Duration.ofSeconds(2));
            // This sweep has no time left to send reminders.
            rig.handlers
                .sweeper()
                .handleRequest(
                    Map.of(),
                    new Invocation(
                        () -> Duration.ofSeconds(tenant.deliveries().isEmpty() ? 60 : 0)));
            assertThat(row("DELIVERIES")).doesNotContainKeys("lease", "due");
          }
          return response;
        });

    rig.deliver(message, Invocation.start());

    assertDelivery("delivered", 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"EVENTS", "CONTROL"})
  void whatAnIndexDoesNotShowYetIsLookedForAgain(String table) {
    queueOne();
    rig.queues.messages().clear();
    rig.aws.after(
        (request, response) ->
            request instanceof QueryRequest query
                    && query.indexName() != null
                    && query.tableName().equals(rig.storage.output(table + "_TABLE"))
                ? ((QueryResponse) response)
                    .toBuilder().items(List.of()).lastEvaluatedKey(null).build()
                : response);
    IntStream.range(0, 3).forEach(hour -> rig.advance(Duration.ofHours(1)));
    assertThat(receiver.requests()).isEmpty();

    rig.aws.reset();
    rig.advance(RECONCILED);

    assertDelivery("delivered", 1);
  }

  @Test
  void aPageThatDynamoDbCutsShortIsNotTheEndOfItsPartition() {
    IntStream.range(0, 9).forEach(i -> queueOne());
    rig.aws.before(
        request ->
            request instanceof QueryRequest query ? query.toBuilder().limit(1).build() : request);
    reconcile();
    rig.aws.reset();
    assertThat(tenant.deliveries()).hasSize(9);
    rig.settle();
  }

  @Test
  void aManifestThatLandsBehindTheReconcilerIsWrittenAgain() {
    tenant.publish();
    var first = new AtomicBoolean(true);
    rig.aws.before(
        request -> {
          if (request instanceof PutItemRequest && first.getAndSet(false)) {
            rig.clock.advance(Duration.ofSeconds(16));
          }
          return request;
        });

    assertThatThrownBy(rig::fanOut).hasMessageContaining("too late");
    assertThat(rig.queues.messages()).isEmpty();

    rig.settle();
    assertDelivery("delivered", 1);
  }

  @Test
  void neitherALateReconcilerNorALateMessageResendsAnExpiredDelivery() {
    queueOne();
    var copy = rig.queues.messages().get(0);
    rig.settle();
    var delivered = row("DELIVERIES");
    rig.clock.advanceTo(Instant.ofEpochSecond(Long.parseLong(delivered.get("ttl").n())));
    rig.dynamo.deleteItem(
        delete ->
            delete
                .tableName(rig.storage.output("DELIVERIES_TABLE"))
                .key(Map.of("pk", delivered.get("pk"), "sk", delivered.get("sk"))));
    rig.queues.messages().add(copy);

    rig.advance(RECONCILED);
    rig.advance(RECONCILED);

    assertThat(receiver.requests()).hasSize(1);
  }

  @Test
  void theReconcilerWritesNothingForAProjectThatIsBeingErased() {
    Tenant erased = rig.tenant();
    erased.endpoint(receiver.url());
    erased.publish();
    rig.fanOut();
    erased.call("DELETE", "").ok();

    reconcile();

    assertThat(rig.rows("EVENTS").toString()).contains(erased.id());
    assertThat(rig.rows("DELIVERIES").toString()).doesNotContain(erased.id());
  }

  @Test
  void aRepairFindsAClaimThatWasLeftWithoutItsManifest() {
    Instant since = rig.clock.instant();
    queueOne();
    rig.aws.loseReplies(PutItemRequest.class::isInstance);
    rig.settle();
    rig.aws.reset();
    rig.queues.messages().clear();
    rig.clock.advance(Duration.ofMinutes(1));

    rig.repair(since);

    assertDelivery("delivered", 1);
  }

  @Test
  void aBatchIsClaimedInOneCallAndRecordedInAnother() {
    IntStream.range(0, 10).forEach(i -> tenant.publish());
    rig.fanOut();
    receiver.answers(500, 204);
    rig.aws.reset();

    rig.settle();

    assertThat(rig.aws.seen(BatchExecuteStatementRequest.class))
        .map(batch -> batch.statements().size())
        .containsExactly(10, 9);
    assertThat(rig.aws.seen(PutItemRequest.class)).as("only the failure is put").hasSize(1);
    assertThat(tenant.all("/webhook-deliveries?status=delivered")).hasSize(9);
  }

  @Test
  void aBatchWhoseRepliesAreLostKnowsItsOwnWrites() {
    IntStream.range(0, 3).forEach(i -> tenant.publish());
    rig.aws.loseReplies(BatchExecuteStatementRequest.class::isInstance);

    rig.settle();

    assertThat(hook.states()).containsExactly("delivered 1", "delivered 1", "delivered 1");
    assertThat(receiver.requests()).hasSize(3);
    assertThat(rig.take("FRESH")).isEmpty();
  }

  /** Provisioned capacity throttles like this until it has scaled up. */
  @ParameterizedTest
  @ValueSource(ints = {2, 3, 5})
  void aThrottledDeliveriesTableLosesNothing(int oneIn) {
    List<String> events =
        IntStream.range(0, 20).mapToObj(i -> tenant.publish().text("id")).toList();
    var calls = new AtomicInteger();
    rig.aws.before(
        request -> {
          if (request.toString().contains(rig.storage.output("DELIVERIES_TABLE"))
              && calls.getAndIncrement() % oneIn == 0) {
            throw ProvisionedThroughputExceededException.builder().message("throttled").build();
          }
          return request;
        });
    for (int minute = 0; minute < 10; minute++) {
      var unused = Assertions.catchThrowable(rig::settle);
      unused = Assertions.catchThrowable(() -> rig.advance(Duration.ofMinutes(1)));
    }
    rig.aws.reset();

    rig.advance(Duration.ofHours(1));
    rig.advance(Duration.ofHours(1));

    assertThat(calls).hasValueGreaterThan(20);
    assertThat(tenant.all("/webhook-deliveries?status=delivered"))
        .map(one -> one.text("eventId"))
        .containsExactlyInAnyOrderElementsOf(events);
  }

  private String queueOne() {
    String event = tenant.publish().text("id");
    rig.fanOut();
    return event;
  }

  private static void reconcile() {
    rig.clock.advance(RECONCILED);
    rig.sweep();
  }
}

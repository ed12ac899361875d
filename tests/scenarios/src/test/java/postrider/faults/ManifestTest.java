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
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.delivery.Scenario;
import postrider.dev.run.Invocation;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import software.amazon.awssdk.services.dynamodb.model.ProvisionedThroughputExceededException;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryResponse;

/** Until its first attempt is over, a delivery is known only to a message and a manifest. */
class ManifestTest extends Scenario {
  static final Duration AUDITED = Duration.ofSeconds(31);

  @Test
  void aQueuedDeliveryShowsUnderItsEventAtOnceAndInEveryListAfterTheAudit() {
    String filter = "/webhook-deliveries?eventId=" + queueOne();
    Answer queued = tenant.all(filter).get(0);

    assertThat(queued.text("status")).isEqualTo("pending");
    assertThat(tenant.get("/webhook-deliveries/" + queued.text("id")).ok().text("endpointId"))
        .isEqualTo(hook.id());
    assertThat(tenant.attempts(queued)).isEmpty();
    assertThat(tenant.retry(queued).status()).isEqualTo(204);
    assertThat(tenant.all(filter + "&status=delivered")).isEmpty();
    assertThat(tenant.deliveries()).as("it has no row").isEmpty();

    audit();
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
  void anAuditDuringTheAttemptCostsTheSenderNothing() {
    queueOne();
    rig.clock.advance(Duration.ofSeconds(29));
    var listed = new ArrayList<Answer>();
    Receiver.Behaviour audits =
        (request, socket) -> {
          rig.clock.advance(Duration.ofSeconds(2));
          rig.sweep();
          listed.addAll(tenant.all("/webhook-deliveries?status=pending"));
        };
    receiver.does(audits.then(Receiver.Behaviour.status(204)));

    rig.settle();

    assertThat(listed).hasSize(1);
    assertDelivery("delivered", 1);
    assertThat(row("DELIVERIES")).doesNotContainKey("st");
  }

  @Test
  void aSenderTakesOverTheRowThatTheAuditMadeAfterItsRead() {
    queueOne();
    rig.clock.advance(Duration.ofSeconds(29));
    var first = new AtomicBoolean(true);
    var message = rig.queues.receive();
    rig.aws.after(
        (request, response) -> {
          if (first.getAndSet(false)) {
            rig.clock.advance(Duration.ofSeconds(2));
            // With no time left for reminders.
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
    rig.advance(AUDITED);

    assertDelivery("delivered", 1);
  }

  @Test
  void aManifestThatLandsBehindTheAuditIsWrittenAgain() {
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
  void neitherALateAuditNorALateMessageSendsAgainWhatHasExpired() {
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

    rig.advance(AUDITED);
    rig.advance(AUDITED);

    assertThat(receiver.requests()).hasSize(1);
  }

  @Test
  void aProjectWithTheIdOfAnErasedOneGetsNothingOfIt() {
    queueOne();
    rig.queues.messages().clear();
    tenant.call("DELETE", "").ok();
    for (int step = 0;
        rig.admin
                .post("/projects", Json.object().put("id", tenant.id()).put("name", "New"))
                .status()
            == 409;
        step++) {
      assertThat(step).isLessThan(10);
      rig.clock.advance(Duration.ofMinutes(2));
      rig.settle();
    }

    rig.advance(AUDITED);

    assertThat(tenant.deliveries()).isEmpty();
    assertThat(receiver.requests()).isEmpty();
  }

  /** As provisioned capacity does until it has scaled up. */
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
      Stream.<ThrowingCallable>of(rig::settle, () -> rig.advance(Duration.ofMinutes(1)))
          .forEach(Assertions::catchThrowable);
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

  private static void audit() {
    rig.clock.advance(AUDITED);
    rig.sweep();
  }
}

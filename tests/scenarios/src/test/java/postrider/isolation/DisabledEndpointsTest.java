package postrider.isolation;

import static org.assertj.core.api.Assertions.assertThat;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.core.json.Json;
import postrider.delivery.Scenario;
import postrider.testing.Hook;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.BatchGetItemResponse;
import software.amazon.awssdk.services.dynamodb.model.QueryResponse;

/** Fan-out does not read an endpoint that was disabled long before its event occurred. */
class DisabledEndpointsTest extends Scenario {
  @Test
  void aReloadReadsNoMoreWithTenTimesAsManyDisabledEndpoints() {
    disableLongAgo(3);
    int amongFew = rowsReadAfterAChange();
    disableLongAgo(27);

    assertThat(rowsReadAfterAChange()).isEqualTo(amongFew);
  }

  @Test
  void anEventThatOccurredEarlierStillReachesThoseOfItsTime() {
    Hook early = Hook.create(tenant, receiver);
    Instant first = rig.clock.instant();
    disableLongAgo(3);
    Hook late = Hook.create(tenant, receiver);
    Instant second = rig.clock.instant();
    early.act("disable");
    late.act("disable");
    rig.clock.advance(Duration.ofDays(1));

    assertThat(reachedBy(rig.clock.instant())).containsExactly(hook.id());
    assertThat(reachedBy(second)).containsExactlyInAnyOrder(hook.id(), early.id(), late.id());
    assertThat(reachedBy(first)).containsExactlyInAnyOrder(hook.id(), early.id());
  }

  @Test
  void anEndpointThatTheFirstReleaseMadeDuringARollbackIsFound() {
    disableLongAgo(3);
    Hook old = Hook.create(tenant, receiver);
    String table = rig.storage.output("CONTROL_TABLE");
    AttributeValue project = fromS("project#" + tenant.id());
    rig.dynamo.deleteItem(
        delete ->
            delete
                .tableName(table)
                .key(Map.of("pk", project, "sk", fromS(old.id().replace("ep_", "roll#never#")))));
    rig.dynamo.updateItem(
        update ->
            update
                .tableName(table)
                .key(Map.of("pk", project, "sk", fromS("project")))
                .updateExpression("ADD rollVersion :back")
                .expressionAttributeValues(Map.of(":back", AttributeValue.fromN("-1"))));

    assertThat(reachedBy(rig.clock.instant())).containsExactlyInAnyOrder(hook.id(), old.id());
    disableLongAgo(1);
    assertThat(reachedBy(rig.clock.instant())).containsExactlyInAnyOrder(hook.id(), old.id());
  }

  @Test
  void aDeletedEndpointsOptionsAreNotReadEvenRightAfterTheDeletion() {
    for (int i = 0; i < 5; i++) {
      Hook.create(
              tenant,
              receiver,
              "template",
              List.of("bulky".repeat(1600)),
              "filter",
              Json.object().put("id", List.of("bulky".repeat(800))),
              "eventTypes",
              List.of("bulky".repeat(25)))
          .delete()
          .ok();
    }

    assertThat(readAfterAChange().toString()).contains(receiver.url()).doesNotContain("bulky");
  }

  @Test
  void theTemplatesOfAFewDisabledEndpointsAreNotRead() {
    IntStream.range(0, 3).forEach(i -> Hook.create(tenant, receiver));
    Hook.create(tenant, receiver, "template", List.of("bulky".repeat(1600))).act("disable");
    disableLongAgo(0);

    assertThat(readAfterAChange().toString()).contains(receiver.url()).doesNotContain("bulky");
  }

  @ParameterizedTest
  @ValueSource(strings = {"disable", "delete"})
  void nothingOfADisabledEndpointIsReadTwoMinutesLater(String end) {
    disableLongAgo(3);
    int before = rowsReadAfterAChange();
    for (int i = 0; i < 10; i++) {
      Hook one = Hook.create(tenant, receiver);
      (end.equals("delete") ? one.delete() : one.post("disable", "")).ok();
    }
    rig.clock.advance(Duration.ofMinutes(2));

    assertThat(rowsReadAfterAChange()).isEqualTo(before);
  }

  private void disableLongAgo(int count) {
    IntStream.range(0, count).forEach(i -> Hook.create(tenant, receiver).act("disable"));
    tenant.publish();
    rig.settle();
    rig.clock.advance(Duration.ofHours(2));
  }

  private int rowsReadAfterAChange() {
    return readAfterAChange().size();
  }

  private List<Map<String, AttributeValue>> readAfterAChange() {
    hook.patch(Json.object().put("name", "At " + rig.clock.millis())).ok();
    tenant.publish();
    var rows = new ConcurrentLinkedQueue<Map<String, AttributeValue>>();
    rig.aws.after(
        (request, response) -> {
          if (response instanceof QueryResponse query) {
            rows.addAll(query.items());
            rows.addAll(Collections.nCopies(query.scannedCount() - query.count(), Map.of()));
          } else if (response instanceof BatchGetItemResponse batch) {
            batch.responses().values().forEach(rows::addAll);
          }
          return response;
        });
    rig.fanOut();
    rig.aws.reset();
    return List.copyOf(rows);
  }

  /** Reads the result from the delivery rows, which exist only for endpoints that fan-out chose. */
  private List<String> reachedBy(Instant occurredAt) {
    String id = UUID.randomUUID().toString();
    tenant.post("/events", Tenant.event(id, "t").put("occurredAt", occurredAt)).ok();
    rig.settle();
    return tenant.all("/webhook-deliveries?status=delivered&eventId=" + id).stream()
        .map(one -> one.text("endpointId"))
        .toList();
  }
}

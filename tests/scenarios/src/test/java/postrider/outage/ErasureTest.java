package postrider.outage;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.core.Times;
import postrider.core.json.Json;
import postrider.dev.run.Invocation;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.DeleteItemRequest;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequest;

class ErasureTest extends Outage {
  @Test
  void anErasedProjectStopsAtOnceAndItsIdIsTakenUntilItCanStartEmpty() {
    hook("captureResponseBody", true, "rateLimitPerSecond", 1);
    hook().act("pause");
    tenant.post("/members", Json.object().put("subject", "alice")).ok();
    Tenant apiKeyCaller =
        tenant.as(
            rig.admin
                .post("/api-keys", Json.object().put("name", "Key").put("projectId", tenant.id()))
                .ok()
                .text("key"));
    Tenant alice =
        tenant.as(
            rig.admin.post("/developer-tokens", "{\"subject\":\"alice\"}").ok().text("token"));
    rig.dynamo.putItem(
        put ->
            put.tableName(rig.storage.output("OUTBOX_TABLE"))
                .item(
                    Map.of(
                        "projectId",
                        AttributeValue.fromS(tenant.id()),
                        "id",
                        AttributeValue.fromS("order-1"))));
    publish(3);
    rig.settle();
    assertThat(alice.call("DELETE", "").status()).isEqualTo(403);

    assertThat(tenant.call("DELETE", "").status()).isEqualTo(202);
    assertThat(
            List.of(
                tenant.get(""),
                alice.get("/events"),
                apiKeyCaller.post("/events", "{\"type\":\"a\",\"data\":{}}")))
        .extracting(Answer::status)
        .containsOnly(404);
    assertThat(rig.admin.all("/projects"))
        .noneMatch(project -> project.text("id").equals(tenant.id()));
    assertThat(rig.admin.all("/webhook-endpoints?hold=paused")).isEmpty();
    pass(3);
    assertThat(createAgain().status()).isEqualTo(409);

    assertErasureFinishes();
    assertThat(receiver.requests()).hasSize(1);
    assertThat(createAgain().status()).isEqualTo(201);
    assertThat(List.of("/events", "/webhook-endpoints", "/webhook-deliveries", "/members"))
        .allMatch(list -> tenant.all(list).isEmpty());
    assertThat(alice.get("").status()).isEqualTo(404);
    assertThat(apiKeyCaller.post("/events", "{\"type\":\"a\",\"data\":{}}").status())
        .isEqualTo(401);
    hook();
    publish(1);
    rig.settle();
    assertThat(tenant.delivery().text("status")).isEqualTo("delivered");
  }

  @Test
  void aProjectWhoseIdStartsTheSameKeepsEveryRow() {
    rig.admin
        .post("/projects", Json.object().put("name", "Longer").put("id", tenant.id() + "0"))
        .ok();
    var neighbour = new Tenant(rig.admin, tenant.id() + "0");
    Hook.create(neighbour, receiver);
    neighbour.publish();
    hook();
    publish(1);
    rig.settle();
    List<String> kept = projectRows().stream().filter(row -> row.contains(neighbour.id())).toList();

    tenant.call("DELETE", "").ok();
    rig.advance(Times.SETTLING);
    rig.advance(Times.SETTLING);
    assertThat(projectRows()).containsExactlyInAnyOrderElementsOf(kept);
    neighbour.call("DELETE", "").ok();
  }

  @Test
  void anAttemptInFlightLeavesNothing() {
    hook("captureResponseBody", true, "circuitBreaker", true);
    publish(1);
    rig.fanOut();
    receiver.does(
        ((Receiver.Behaviour) (request, socket) -> eraseForAMinute())
            .then(Receiver.Behaviour.status(500)));

    rig.deliver(rig.take("FRESH"), Invocation.start());
    assertLateRowsAreErased();
  }

  @Test
  void aFanOutInFlightLeavesNothing() {
    hook();
    publish(1);
    justBefore(SendMessageBatchRequest.class::isInstance, this::eraseForAMinute);

    rig.settle();
    assertErasureFinishes();
    assertThat(receiver.requests()).isEmpty();
  }

  @Test
  void aJobInFlightLeavesNothing() {
    publish(1);
    rig.settle();
    hook().post("replay", Json.object().put("since", Instant.EPOCH)).ok();
    justBefore(Outage::writesDelivery, this::eraseForAMinute);

    rig.deliver(rig.take("JOBS"), Invocation.start());
    assertLateRowsAreErased();
    assertThat(receiver.requests()).isEmpty();
  }

  @Test
  void aProjectPurgeSurvivesCrashes() {
    hook();
    publish(2);
    rig.settle();
    tenant.call("DELETE", "").ok();

    crashJobAtEveryCall();
    assertErasureFinishes();
  }

  @Test
  void aLastStepThatIsDoneAgainSparesTheNewProject() {
    tenant.call("DELETE", "").ok();
    pass(1);
    rig.clock.advance(Times.SETTLING);
    rig.aws.fail(
        request ->
            request instanceof DeleteItemRequest delete
                && delete.key().get("sk").s().equals("job"));
    rig.settle();
    rig.aws.reset();
    createAgain().ok();
    Hook hook = hook();
    publish(1);

    rig.advance(Duration.ofMinutes(7));
    assertThat(hook.states()).containsExactly("delivered 1");
    assertThat(projectRows()).noneMatch(row -> row.contains("erase"));
  }

  /** Lets the job remove all that it finds, while another function is stalled. */
  private void eraseForAMinute() {
    tenant.call("DELETE", "").ok();
    for (int i = 0; i < 3; i++) {
      rig.clock.advance(Duration.ofSeconds(20));
      for (var step : rig.take("JOBS")) {
        rig.deliver(List.of(step), Invocation.start());
      }
    }
  }

  private void assertLateRowsAreErased() {
    assertThat(rig.rows("DELIVERIES")).as("written after the job's scan").isNotEmpty();
    assertErasureFinishes();
  }

  private Answer createAgain() {
    return rig.admin.post("/projects", Json.object().put("name", "Again").put("id", tenant.id()));
  }

  @Test
  void aProducerThatGoesOnWritingDoesNotKeepTheIdTaken() {
    tenant.call("DELETE", "").ok();
    for (int i = 0; i < 4; i++) {
      var item =
          Map.of(
              "projectId",
              AttributeValue.fromS(tenant.id()),
              "id",
              AttributeValue.fromS("order-" + i));
      rig.dynamo.putItem(put -> put.tableName(rig.storage.output("OUTBOX_TABLE")).item(item));
      rig.advance(Duration.ofSeconds(i < 2 ? 2 : 80));
    }

    assertThat(createAgain().status()).isEqualTo(201);
  }

  @Test
  void aPathThatLostItsEndErasesNothing() {
    assertThat(tenant.call("DELETE", "/").status()).isEqualTo(404);
    assertThat(tenant.get("").status()).isEqualTo(200);
  }
}

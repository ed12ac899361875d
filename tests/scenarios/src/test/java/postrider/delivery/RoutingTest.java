package postrider.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.client.Answer;
import postrider.core.Times;
import postrider.core.json.Json;
import postrider.dev.run.Invocation;
import postrider.testing.Hook;
import postrider.testing.Tenant;

/** An event is routed by the endpoints as they were when it was accepted. */
class RoutingTest extends Scenario {
  @Test
  void narrowingAFilterBeforeFanOutRunsLosesNothing() {
    publish("before", "user.deleted");
    want("invoice.*");
    publish("after", "user.deleted");
    rig.settle();

    assertThat(receiver.eventIds()).containsExactly("before");
  }

  @Test
  void wideningAFilterSendsNoOldEventHoweverOftenFanOutRuns() {
    want("invoice.*");
    publish("old", "user.deleted");
    var batch = new DynamodbEvent();
    batch.setRecords(rig.stream.read());
    want("*");

    rig.handlers.fanOut().handleRequest(batch, Invocation.start());
    rig.repair(Instant.EPOCH);

    assertThat(tenant.deliveries()).isEmpty();
  }

  @Test
  void aRepairGivesEachEventTheFilterOfItsTime() {
    for (String wanted : List.of("a", "b", "c", "a")) {
      want(wanted);
      hook.patch(Json.object().put("name", "Another change")).ok();
      for (String type : List.of("a", "b", "c")) {
        publish(null, type);
      }
      rig.clock.advance(Duration.ofDays(5));
    }
    rig.loseTheStream();

    rig.repair(Instant.EPOCH);

    assertThat(tenant.deliveries())
        .map(delivery -> delivery.text("eventType"))
        .containsExactly("a", "c", "b", "a");
  }

  @Test
  void aReplayUsesTodaysFilter() {
    want("invoice.*");
    publish("old", "user.deleted");
    want("user.*");
    rig.settle();

    Answer job = hook.post("replay", Json.object().put("since", Instant.EPOCH)).ok();
    rig.finishJob(tenant.path("/jobs/" + job.text("id")));

    assertThat(receiver.eventIds()).containsExactly("old");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aMessageThatWaitedInTheIngestQueueUsesTheFilterOfWhenItWasSent(boolean byRepair) {
    var message = new SQSEvent.SQSMessage();
    message.setMessageId("waited");
    message.setBody(
        "{\"projectId\":\"" + tenant.id() + "\",\"type\":\"user.deleted\",\"data\":{}}");
    message.setAttributes(Map.of("SentTimestamp", Long.toString(rig.clock.millis())));
    var batch = new SQSEvent();
    batch.setRecords(List.of(message));
    want("invoice.*");
    rig.clock.advance(Duration.ofMinutes(5));

    rig.handlers.ingest().handleRequest(batch, Invocation.start());
    fanOut(byRepair);

    assertThat(receiver.eventIds()).containsExactly("waited");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTimeWithoutAFractionStandsForItsSecond(boolean byRepair) {
    want("nothing");
    Instant second = rig.clock.instant().truncatedTo(ChronoUnit.SECONDS).plusSeconds(1);
    rig.clock.advanceTo(second.plusMillis(103));
    publishAt("before-the-endpoint", second.toString());
    assertThat(tenant.endpoint(receiver.url()).text("createdAt")).endsWith(".105Z");
    publishAt("whole", second.toString());
    publishAt("with-offset", second.plusSeconds(3600).toString().replace("Z", "+01:00"));
    publishAt("exact", Times.format(second));
    publishAt("a-second-earlier", second.minusSeconds(1).toString());
    rig.clock.advanceTo(second.plusSeconds(1).minusMillis(1));
    assertThat(tenant.endpoint(receiver.url()).text("createdAt")).endsWith(".000Z");
    publishAt("published-later", second.toString());

    fanOut(byRepair);

    assertThat(receiver.eventIds())
        .containsExactlyInAnyOrder("whole", "with-offset", "published-later");
    assertThat(receiver.requests())
        .allMatch(request -> request.body().contains(Times.format(second)));
  }

  @Test
  void aStarMayFollowAnyPrefixAndOnlyOneThatStartsWithWebhookTakesServiceEvents() {
    want("order/*", "pay*", "web*");
    Stream.of("order/paid", "order", "orders/paid", "pay", "payout.sent", "website.up")
        .forEach(type -> publish(null, type));
    Hook watcher = Hook.create(tenant, receiver);
    watcher.patch(Json.object().put("eventTypes", List.of("webhook_*"))).ok();
    receiver.answers(500, 204);
    rig.settle();
    tenant.retry(tenant.all("/webhook-deliveries?status=pending").get(0)).ok();
    rig.settle();

    assertThat(hook.deliveries())
        .map(delivery -> delivery.text("eventType"))
        .containsExactly("website.up", "payout.sent", "pay", "order/paid");
    assertThat(watcher.deliveries())
        .map(delivery -> delivery.text("eventType"))
        .containsExactly("webhook_delivery.retry_requested");
  }

  private void fanOut(boolean byRepair) {
    if (byRepair) {
      rig.loseTheStream();
      rig.repair(Instant.EPOCH);
    }
    rig.settle();
  }

  private void want(String... patterns) {
    hook.patch(Json.object().put("eventTypes", List.of(patterns))).ok();
  }

  private void publish(String id, String type) {
    tenant.post("/events", Tenant.event(id, type)).ok();
  }

  private void publishAt(String id, String occurredAt) {
    tenant.post("/events", Tenant.event(id, "t").put("occurredAt", occurredAt)).ok();
  }
}

package postrider.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.client.Answer;
import postrider.dev.run.Invocation;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.model.BatchGetItemRequest;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequest;

/** Which endpoints get an event, whenever and however often fan-out runs. */
class FanOutTest extends Scenario {
  @Test
  void creationIsInclusiveAndDisablingIsExclusive() {
    Instant created = Instant.parse(hook.created().text("createdAt"));
    rig.clock.advance(Duration.ofSeconds(1));
    Instant disabled = Instant.parse(disable().text("disabledAt"));
    Map.of(
            "before",
            created.minusMillis(1),
            "first",
            created,
            "last",
            disabled.minusMillis(1),
            "after",
            disabled)
        .forEach(
            (id, at) -> tenant.post("/events", Tenant.event(id, "t").put("occurredAt", at)).ok());
    rig.settle();

    assertThat(receiver.eventIds()).containsExactlyInAnyOrder("first", "last");
  }

  @Test
  void aLateFanOutNeitherBackfillsNorDrops() {
    tenant.publish();
    disable();
    tenant.endpoint(receiver.url());
    rig.advance(Duration.ofHours(20));

    assertDelivery("delivered", 1);
    assertThat(tenant.delivery().text("endpointId")).isEqualTo(hook.id());
  }

  @Test
  void aWarmFunctionSeesEachChangeOfTheEndpoints() {
    assertThat(endpointsOfANewEvent()).containsExactly(hook.id());
    String second = tenant.endpoint(receiver.url()).text("id");
    assertThat(endpointsOfANewEvent()).containsExactlyInAnyOrder(hook.id(), second);
    disable();
    assertThat(endpointsOfANewEvent()).containsExactly(second);
  }

  @Test
  void aReplayedRecordDeliversNothingNew() {
    tenant.publish();
    var batch = new DynamodbEvent();
    batch.setRecords(rig.stream.read());
    for (int replay = 0; replay < 3; replay++) {
      assertThat(
              rig.handlers.fanOut().handleRequest(batch, Invocation.start()).getBatchItemFailures())
          .isEmpty();
      rig.settle();
    }

    assertDelivery("delivered", 1);
    assertThat(receiver.requests()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      classes = {BatchGetItemRequest.class, PutItemRequest.class, SendMessageBatchRequest.class})
  void aFanOutThatFailsIsRunAgain(Class<?> call) {
    tenant.publish();
    rig.aws.fail(call::isInstance);
    assertThatThrownBy(rig::fanOut).hasMessageMatching("injected|.*unfinished");
    rig.aws.reset();
    rig.settle();

    assertDelivery("delivered", 1);
  }

  @Test
  void aFanOutWithoutTimeLeavesItsBatchToTheNext() {
    tenant.publish();

    assertThatThrownBy(
            () ->
                rig.stream.deliver(
                    rig.handlers.fanOut(), new Invocation(() -> Duration.ofSeconds(1))))
        .hasMessageContaining("unfinished");
    rig.settle();

    assertDelivery("delivered", 1);
  }

  private Answer disable() {
    return hook.act("disable");
  }

  private List<String> endpointsOfANewEvent() {
    String event = tenant.publish().text("id");
    rig.settle();
    return tenant.all("/webhook-deliveries?eventId=" + event).stream()
        .map(delivery -> delivery.text("endpointId"))
        .toList();
  }
}

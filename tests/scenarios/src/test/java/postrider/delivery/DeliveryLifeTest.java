package postrider.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.client.Answer;
import postrider.core.Times;
import postrider.testing.Receiver;

/** What the API shows of a delivery, from its creation to its expiry. */
class DeliveryLifeTest extends Scenario {
  @Test
  void eachAttemptOverwritesTheLastFields() {
    receiver.answers(500, 201);
    String event = tenant.publish().text("id");
    rig.fanOut();
    String start = Times.format(rig.clock.instant());
    rig.settle();
    Answer waiting = tenant.delivery();
    assertThat(
            Stream.of(
                    "endpointId",
                    "eventId",
                    "eventType",
                    "status",
                    "createdAt",
                    "lastAttemptAt",
                    "lastStatusCode",
                    "lastErrorCode",
                    "deliveredAt",
                    "failedAt")
                .map(waiting::optional))
        .containsExactly(
            hook.id(),
            event,
            "invoice.paid",
            "pending",
            start,
            start,
            "500",
            "http_status",
            null,
            null);

    rig.advanceToNextAttempt(waiting);
    String end = Times.format(rig.clock.instant());
    assertThat(
            Stream.of(
                    "status",
                    "attemptCount",
                    "createdAt",
                    "nextAttemptAt",
                    "lastAttemptAt",
                    "lastStatusCode",
                    "lastErrorCode",
                    "deliveredAt",
                    "failedAt")
                .map(tenant.delivery()::optional))
        .containsExactly("delivered", "2", start, null, end, "201", null, end, null);
    assertThat(tenant.attempts(waiting))
        .extracting(attempt -> attempt.number("statusCode"))
        .containsExactly(201, 500);
    assertThat(tenant.retry(waiting).text("code")).isEqualTo("already_delivered");
  }

  @ParameterizedTest
  @CsvSource({"204,delivered,1", "500,failed,2"})
  void aRetryAfterEightFailuresIsOneMoreAttempt(int answer, String status, int failures) {
    receiver.answers(500);
    tenant.publish();
    rig.settle();
    for (int attempt = 2; attempt <= 8; attempt++) {
      rig.advanceToNextAttempt(tenant.delivery());
    }
    assertDelivery("failed", 8);
    assertThat(tenant.delivery().optional("failedAt")).isNotNull();

    receiver.answers(answer);
    assertThat(tenant.retry(tenant.delivery()).status()).isEqualTo(204);
    assertDelivery("pending", 8);
    assertThat(tenant.delivery().optional("failedAt")).isNull();
    rig.settle();

    assertDelivery(status, 9);
    assertThat(receiver.requests()).hasSize(9);
    assertThat(tenant.all("/events?type=webhook_delivery.failed")).hasSize(failures);
    assertThat(retriesRecorded()).isEqualTo(1);
  }

  @Test
  void aRetryEndsAWaitAndTheScheduleGoesOn() {
    receiver.answers(500);
    tenant.publish();
    rig.settle();
    tenant.retry(tenant.delivery()).ok();
    tenant.retry(tenant.delivery()).ok();
    rig.settle();
    assertThat(retriesRecorded()).as("the second found it due").isEqualTo(1);

    // The message for the wait that was cut short appears, and is stale.
    rig.advance(Duration.ofSeconds(50));
    assertDelivery("pending", 2);
    rig.advance(Duration.ofSeconds(20));
    assertDelivery("pending", 3);
  }

  @Test
  void aDeliveryThatIsBeingAttemptedCannotBeRetried() {
    var replies = new CopyOnWriteArrayList<Answer>();
    Receiver.Behaviour retry = (request, socket) -> replies.add(tenant.retry(tenant.delivery()));
    receiver.does(retry.then(Receiver.Behaviour.status(204)));
    tenant.publish();
    rig.settle();

    assertThat(replies)
        .extracting(reply -> reply.text("code"))
        .containsExactly("delivery_in_progress");
    assertDelivery("delivered", 1);
    assertThat(retriesRecorded()).isZero();
  }

  @Test
  void anEventOutlivesItsRetentionForItsDelivery() {
    receiver.answers(500, 204);
    String event = "/events/" + tenant.publishData("{\"n\":1.50}").text("id");
    rig.settle();
    String delivery = "/webhook-deliveries/" + tenant.delivery().text("id");
    rig.clock.advance(Duration.ofDays(31));
    assertThat(tenant.get(event).status()).isEqualTo(404);
    assertThat(tenant.all("/events")).isEmpty();
    assertDelivery("pending", 1);
    assertThat(row("DELIVERIES")).doesNotContainKey("ttl");

    rig.settle();
    long expiry = rig.clock.instant().plus(Duration.ofDays(30)).getEpochSecond();
    assertThat(Long.parseLong(row("DELIVERIES").get("ttl").n())).isBetween(expiry, expiry + 1);
    assertThat(Long.parseLong(row("EVENTS").get("ttl").n())).isGreaterThan(expiry);
    rig.clock.advance(Duration.ofDays(30).minusSeconds(1));
    assertThat(tenant.get(delivery).body()).contains("{\"n\":1.50}");

    rig.clock.advance(Duration.ofSeconds(1));
    assertThat(tenant.get(delivery).status()).isEqualTo(404);
    assertThat(tenant.deliveries()).isEmpty();
  }

  @Test
  void aForgottenIdMakesANewEvent() {
    String body = "{\"id\":\"e\",\"type\":\"t\",\"data\":{}}";
    tenant.post("/events", body).ok();
    rig.settle();
    rig.clock.advance(Duration.ofDays(33));
    // DynamoDB does this once the TTL has passed.
    rig.dynamo.deleteItem(
        delete ->
            delete
                .tableName(rig.storage.output("EVENTS_TABLE"))
                .key(Map.of("pk", row("EVENTS").get("pk"))));
    tenant.post("/events", body).ok();
    rig.settle();

    assertThat(receiver.requests())
        .extracting(request -> request.header("BusinessMode-Delivery-Id"))
        .hasSize(2)
        .doesNotHaveDuplicates();
  }

  private int retriesRecorded() {
    return tenant.all("/events?type=webhook_delivery.retry_requested").size();
  }
}

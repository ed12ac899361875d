package postrider.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.testing.Logs;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;

/** Whatever messages AWS loses, their work is recovered from the tables. */
class LostMessagesTest {
  @AutoClose static final Rig rig = Rig.start("STACK", "prod");
  @AutoClose final Receiver receiver = Receiver.tls();
  @AutoClose final Logs logs = new Logs();
  final Tenant tenant = rig.tenant();

  @BeforeEach
  void createAnEndpoint() {
    tenant.endpoint(receiver.url());
  }

  @Test
  void aPurgedQueueCostsFiveMinutes() {
    IntStream.range(0, 12).forEach(i -> tenant.publish());
    rig.fanOut();
    rig.queues.messages().clear();

    rig.advance(Duration.ofMinutes(5));

    assertThat(receiver.requests()).hasSize(12);
    assertThat(tenant.deliveries())
        .allMatch(delivery -> delivery.text("status").equals("delivered"));
    // Each batch logs one record, with the stack as its only dimension.
    assertThat(logs.metric("Delivered")).containsExactly(10L, 2L);
    assertThat(logs.metric("Sweeps")).containsExactly(1L);
    assertThat(logs.of("metrics"))
        .allSatisfy(
            record -> {
              assertThat(record.text("Stack")).isEqualTo("prod");
              assertThat(record.rawObject("_aws"))
                  .contains(
                      "\"Namespace\":\"Postrider\",\"Dimensions\":[[\"Stack\"]],\"Metrics\":[{\"Name\":");
            });
  }

  @Test
  void aDeadLetterIsCountedAndClearedAndItsDeliveryIsMade() {
    tenant.publish();
    rig.fanOut();
    String body = rig.queues.messages().remove(0).body();
    rig.sqs.sendMessage(
        send -> send.queueUrl(rig.storage.output("DEAD_LETTER_QUEUE")).messageBody(body));

    rig.advance(Duration.ofMinutes(30));

    assertThat(tenant.delivery().text("status")).isEqualTo("delivered");
    assertThat(logs.metric("DeadLetters")).containsExactly(1L);
    assertThat(logs.of("dead letter"))
        .singleElement()
        .satisfies(line -> assertThat(line.text("body")).contains(tenant.delivery().text("id")));
    assertThat(
            rig.sqs
                .receiveMessage(
                    receive -> receive.queueUrl(rig.storage.output("DEAD_LETTER_QUEUE")))
                .messages())
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"DDBStreamBatchInfo\":{\"approximateArrivalOfFirstRecord\":\"%1$s\",\"approximateArrivalOfLastRecord\":\"%1$s\",\"batchSize\":1}}",
        "unreadable %s"
      })
  void aDiscardedStreamBatchIsRepaired(String deadLetter) {
    tenant.publish();
    Instant publishedAt = rig.clock.instant().truncatedTo(ChronoUnit.SECONDS);
    rig.loseTheStream();
    rig.clock.advance(Duration.ofHours(23));
    rig.sqs.sendMessage(
        send ->
            send.queueUrl(rig.storage.output("DISCARDED_QUEUE"))
                .messageBody(deadLetter.formatted(publishedAt)));

    rig.sweep();
    rig.finishJob("/repairs/" + logs.of("discarded stream batch").get(0).text("job"));

    assertThat(tenant.delivery().text("status")).isEqualTo("delivered");
    assertThat(logs.metric("DeadLetters")).containsExactly(1L);
  }
}

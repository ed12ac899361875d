package postrider.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.AbstractMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.core.destination.ClientTls;
import postrider.core.destination.HttpHosts;
import postrider.core.destination.HttpUrl;
import postrider.core.reply.Capture;
import postrider.delivery.Scenario;
import postrider.destination.AttemptContext;
import postrider.destination.http.Transport;
import postrider.dev.run.Invocation;
import postrider.testing.MovedQueues;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.services.dynamodb.model.BatchGetItemRequest;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;
import software.amazon.awssdk.services.kms.model.KmsRequest;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequest;

/** Whatever fails on our side, the delivery is made and no attempt is used up. */
class OurFaultsTest extends Scenario {
  String event;

  @BeforeEach
  void queueADelivery() {
    event = tenant.publish().text("id");
    rig.fanOut();
  }

  @Test
  void aBugWhileTheRequestIsMadeIsNotBlamedOnTheReceiver() {
    var unreadable =
        new AbstractMap<String, String>() {
          @Override
          public Set<Entry<String, String>> entrySet() {
            throw new ArithmeticException();
          }
        };
    HttpUrl destination = HttpUrl.parse(receiver.url(), HttpHosts.NONE);

    assertThatThrownBy(
            () ->
                rig.bean(Transport.class)
                    .post(
                        new AttemptContext(
                            "",
                            ClientTls.NONE,
                            Duration.ofSeconds(10),
                            System.nanoTime(),
                            rig.clock.instant().plusSeconds(1),
                            () -> {}),
                        destination,
                        unreadable,
                        new byte[0],
                        Capture.NONE))
        .hasMessageContaining("ArithmeticException");
  }

  @ParameterizedTest
  @ValueSource(classes = {BatchGetItemRequest.class, PutItemRequest.class})
  void dynamoDbFailsBeforeTheRequest(Class<?> call) {
    rig.aws.fail(call::isInstance);
    rig.settle();

    assertRecoversAfter(0);
  }

  @Test
  void kmsFailsForAColdSender() {
    rig.queues.messages().clear();
    try (var cold = new Rig(rig.storage, rig.clock, Rig.strict())) {
      cold.aws.fail(KmsRequest.class::isInstance);
      cold.advance(Duration.ofMinutes(6));
      assertThat(cold.aws.seen(KmsRequest.class)).isNotEmpty();
    }
    assertRecoversAfter(0);
  }

  @Test
  void theClaimTakesEffectButItsReplyIsLost() {
    rig.aws.loseReplies(PutItemRequest.class::isInstance);
    rig.settle();

    assertThat(row("DELIVERIES")).containsKey("lease");
    assertRecoversAfter(0);
  }

  @Test
  void theOutcomeCannotBeRecordedAndTheMessageIsLost() {
    rig.aws.fail(request -> !receiver.requests().isEmpty());
    rig.settle();
    rig.queues.messages().clear();

    assertRecoversAfter(1);
  }

  @Test
  void theInvocationHasTooLittleTime() {
    rig.deliver(rig.queues.receive(), new Invocation(() -> Duration.ofSeconds(15)));

    assertThat(rig.queues.messages()).hasSize(1);
    assertRecoversAfter(0);
  }

  @Test
  void theRetryCannotBeQueued() {
    receiver.answers(500, 204);
    rig.aws.fail(SendMessageBatchRequest.class::isInstance);
    rig.settle();
    rig.aws.reset();
    rig.advance(Duration.ofMinutes(6));

    assertDelivery("delivered", 2);
  }

  @Test
  void duplicateMessagesMakeOneRequest() {
    var message = rig.queues.messages().get(0);
    for (int copy = 0; copy < 12; copy++) {
      rig.queues
          .messages()
          .add(
              new MovedQueues.Queued(
                  message.queueUrl(), "copy" + copy, message.body(), message.visibleAt(), 0));
    }
    rig.settle();

    assertThat(receiver.requests()).hasSize(1);
    assertThat(rig.queues.messages()).isEmpty();
  }

  @Test
  void anEarlyMessageWaits() {
    receiver.answers(500, 204);
    rig.settle();
    rig.deliver(List.of(rig.queues.messages().remove(0)), Invocation.start());
    assertDelivery("pending", 1);

    rig.clock.advance(Duration.ofSeconds(12));
    rig.settle();
    assertDelivery("delivered", 2);
  }

  @Test
  void aSenderThatLostItsLeaseRecordsNothing() {
    Receiver.Behaviour overtake =
        (request, socket) -> {
          rig.clock.advance(Duration.ofMinutes(1));
          tenant.retry(tenant.delivery()).ok();
        };
    receiver.does(overtake.then(Receiver.Behaviour.status(500)), Receiver.Behaviour.status(204));
    rig.settle();

    assertThat(receiver.requests()).hasSize(2);
    assertDelivery("delivered", 1);
  }

  @Test
  void theSweeperRepeatsALostMessageAtDoublingIntervals() {
    rig.clock.advance(Duration.ofMillis(1));
    // Outside AWS, a message counts as lost after 30 seconds.
    for (int seconds : List.of(30, 60, 120, 240)) {
      rig.queues.messages().clear();
      rig.clock.advance(Duration.ofSeconds(seconds - 1));
      assertThat(rig.sweep()).isZero();
      rig.clock.advance(Duration.ofSeconds(1));
      assertThat(rig.sweep()).isEqualTo(1);
    }
    rig.settle();
    assertDelivery("delivered", 1);
  }

  @Test
  void theSweeperFindsEveryProjectsLostMessages() {
    for (int project = 0; project < 9; project++) {
      Tenant other = rig.tenant();
      other.endpoint(receiver.url());
      other.publish();
    }
    rig.fanOut();
    rig.queues.messages().clear();
    rig.advance(Duration.ofMinutes(6));

    assertThat(receiver.requests()).hasSize(10);
  }

  @ParameterizedTest
  @ValueSource(classes = {QueryRequest.class, PutItemRequest.class, SendMessageBatchRequest.class})
  void aLaterSweepMakesUpForOneThatFailed(Class<?> call) {
    rig.queues.messages().clear();
    rig.clock.advance(Duration.ofMinutes(6));
    rig.aws.fail(call::isInstance);
    if (call == SendMessageBatchRequest.class) {
      assertThat(rig.sweep()).isZero();
    } else {
      assertThatThrownBy(rig::sweep).hasStackTraceContaining("injected");
    }

    assertRecoversAfter(0);
  }

  private void assertRecoversAfter(int requests) {
    rig.aws.reset();
    assertThat(tenant.all("/webhook-deliveries?eventId=" + event))
        .map(delivery -> delivery.text("status") + " " + delivery.number("attemptCount"))
        .containsExactly("pending 0");
    assertThat(receiver.requests()).hasSize(requests);
    rig.advance(Duration.ofMinutes(11));
    assertDelivery("delivered", 1);
    assertThat(receiver.requests()).hasSize(requests + 1);
  }

  @Test
  void aCallThatIsCancelledInTheConnectionPoolIsA503() {
    var cancelling = new AtomicBoolean();
    var pool =
        new ExecutionInterceptor() {
          @Override
          public void beforeTransmission(
              software.amazon.awssdk.core.interceptor.Context.BeforeTransmission context,
              ExecutionAttributes attributes) {
            if (cancelling.get()) {
              throw new CancellationException();
            }
          }
        };
    try (var other = new Rig(rig.storage, rig.clock, Rig.strict(), pool)) {
      cancelling.set(true);

      assertThat(other.admin.get("/projects").status()).isEqualTo(503);
    }
  }
}

package postrider.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.testing.MovedQueues;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;

/** The whole default schedule of 35 hours, through the real handlers on a moved clock. */
class ScheduleTest {
  private static final List<Duration> WAITS =
      Stream.of("PT10S", "PT1M", "PT5M", "PT30M", "PT2H", "PT8H", "PT24H")
          .map(Duration::parse)
          .toList();

  @AutoClose final Rig rig = Rig.start();
  @AutoClose final Receiver receiver = Receiver.tls().answers(500);

  @Test
  void aReceiverThatNeverRecoversGetsEightAttemptsOnTime() {
    Tenant tenant = rig.tenant();
    String secret = tenant.endpoint(receiver.url()).text("signingSecret");
    tenant.publish();
    rig.settle();

    for (int attempt = 1; attempt <= WAITS.size(); attempt++) {
      Answer delivery = tenant.delivery();
      Instant due = Instant.parse(delivery.text("nextAttemptAt"));
      Duration wait = WAITS.get(attempt - 1);
      assertThat(delivery.number("attemptCount")).isEqualTo(attempt);
      assertThat(Duration.between(Instant.parse(delivery.text("lastAttemptAt")), due))
          .isBetween(wait.multipliedBy(9).dividedBy(10), wait.multipliedBy(11).dividedBy(10));
      // A short wait is an SQS delay. A long one has no message until the sweeper sends it.
      assertThat(deliveryMessages()).hasSize(wait.toMinutes() <= 15 ? 1 : 0);

      rig.clock.advanceTo(due.minusSeconds(2));
      rig.advance(Duration.ofSeconds(1));
      assertThat(receiver.requests()).hasSize(attempt);
      assertThat(deliveryMessages()).hasSize(1);
      rig.clock.advance(Duration.ofSeconds(2));
      rig.settle();
      assertThat(receiver.requests()).hasSize(attempt + 1);
    }

    rig.advance(Duration.ofDays(3));
    Answer failed = tenant.delivery();
    assertThat(failed.text("status")).isEqualTo("failed");
    assertThat(failed.number("attemptCount")).isEqualTo(8);
    assertThat(failed.optional("nextAttemptAt")).isNull();
    assertThat(receiver.requests()).hasSize(8).allMatch(request -> request.isSignedWith(secret));
    assertThat(receiver.requests().stream().map(Receiver.Request::body).distinct()).hasSize(1);
    assertThat(
            receiver.requests().stream()
                .map(request -> request.header("BusinessMode-Signature"))
                .distinct())
        .hasSize(8);
    assertThat(tenant.all("/events?type=webhook_delivery.failed"))
        .singleElement()
        .satisfies(
            event -> assertThat(event.object("resource").text("id")).isEqualTo(failed.text("id")));
  }

  private Stream<MovedQueues.Queued> deliveryMessages() {
    return rig.queues.messages().stream()
        .filter(message -> !message.queueUrl().equals(rig.storage.output("JOBS_QUEUE")));
  }
}

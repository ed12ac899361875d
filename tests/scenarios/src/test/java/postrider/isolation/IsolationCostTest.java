package postrider.isolation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import postrider.testing.MovedQueues;
import postrider.testing.Soon;
import software.amazon.awssdk.core.SdkRequest;

/** Isolation adds no write to a quick attempt. Only the calls to AWS can show that. */
class IsolationCostTest extends WithSlowReceiver {
  @Test
  void anEndpointThatIsQuickAgainCostsNoExtraWrite() {
    slowDownAndRecover();

    assertSentWithoutControlWrites(30);
  }

  @Test
  void quickAttemptsBesideAFewSlowOnesCostNoExtraWrite() {
    bulk.endpoints(slow, 1);
    bulk.events(9);
    List<MovedQueues.Queued> queued = firstAttempts();
    rig.aws.reset();
    startSlowSenders(queued, 9);
    Soon.holds(() -> !controlWrites().isEmpty());
    slow.answers(204);

    assertSentWithoutControlWrites(50);
  }

  private void assertSentWithoutControlWrites(int events) {
    int before = slow.requests().size();
    bulk.events(events);
    rig.aws.reset();
    rig.settle();

    assertThat(slow.requests()).hasSize(before + events);
    assertThat(controlWrites()).isEmpty();
  }

  private List<SdkRequest> controlWrites() {
    return rig.aws.seen().stream()
        .filter(request -> request.getClass().getSimpleName().matches("(Put|Update|Delete)Item.*"))
        .filter(request -> request.toString().contains(rig.storage.output("CONTROL_TABLE")))
        .toList();
  }
}

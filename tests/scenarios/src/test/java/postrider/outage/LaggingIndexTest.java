package postrider.outage;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Hook;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryResponse;

/** An index that shows a row late makes work late, and never loses it. */
class LaggingIndexTest extends Outage {
  static final Duration LAG = Duration.ofSeconds(9);
  static final Json EVERYTHING = Json.object().put("since", Instant.EPOCH);

  @Test
  void aReplayFindsWhatWasPublishedJustBeforeIt() {
    List<String> ids = publish(2);
    rig.settle();
    Answer job = hook().post("replay", EVERYTHING);

    withEmptyIndexesFor(LAG);

    assertThat(finish(job).number("processed")).isEqualTo(2);
    assertThat(receiver.eventIds()).containsExactlyInAnyOrderElementsOf(ids);
  }

  @Test
  void aRepairFindsWhatWasPublishedJustBeforeIt() {
    hook();
    List<String> ids = publish(2);
    rig.loseTheStream();
    Answer job = rig.admin.post("/repairs", EVERYTHING).ok();

    withEmptyIndexesFor(LAG);

    rig.finishJob("/repairs/" + job.text("id"));
    assertThat(receiver.eventIds()).containsExactlyInAnyOrderElementsOf(ids);
  }

  @Test
  void aRecoveryOfAnOldPeriodFindsWhatFailedJustBeforeIt() {
    Hook hook = hook();
    receiver.answers(500, 500, 204);
    publish(1);
    rig.settle();
    Instant until = rig.clock.instant().plusMillis(1);
    rig.advance(Duration.ofHours(1));
    Answer job =
        hook.post("recover", Json.object().put("since", Instant.EPOCH).put("until", until));

    withEmptyIndexesFor(LAG);

    assertThat(finish(job).number("processed")).isEqualTo(1);
    assertThat(hook.states()).containsExactly("delivered 3");
  }

  @Test
  void aBackloggedDeliveryThatShowsLongAfterTheResumeIsSent() {
    Hook hook = assertResumeMissesHiddenDelivery();

    rig.advance(Duration.ofHours(1));

    assertThat(hook.states()).containsExactly("delivered 1");
  }

  @Test
  void aRetrySendsABackloggedDeliveryThatTheIndexStillHides() {
    Hook hook = assertResumeMissesHiddenDelivery();
    Answer delivery = hook.deliveries().get(0);
    emptyTheIndexes();

    tenant.retry(delivery).ok();
    rig.settle();

    rig.aws.reset();
    assertThat(hook.states()).containsExactly("delivered 1");
    assertThat(events("webhook_delivery.retry_requested")).as("it was due already").isEmpty();
  }

  private Hook assertResumeMissesHiddenDelivery() {
    Hook hook = hook();
    hook.act("pause");
    publish(1);
    rig.settle();
    hook.act("resume");
    withEmptyIndexesFor(Duration.ofMinutes(20));
    assertThat(hook.states()).containsExactly("pending 0");
    return hook;
  }

  private static void withEmptyIndexesFor(Duration time) {
    emptyTheIndexes();
    for (int i = 0; i < 9; i++) {
      rig.clock.advance(time.dividedBy(9));
      rig.settle();
    }
    rig.aws.reset();
  }

  private static void emptyTheIndexes() {
    rig.aws.after(
        (request, response) ->
            request instanceof QueryRequest query && query.indexName() != null
                ? ((QueryResponse) response)
                    .toBuilder().items(List.of()).count(0).lastEvaluatedKey(null).build()
                : response);
  }
}

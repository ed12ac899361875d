package postrider.scale;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.dev.run.Invocation;
import postrider.outage.Outage;
import postrider.testing.Hook;
import postrider.testing.Receiver;

class ScaleTest extends Outage {
  final Bulk bulk = new Bulk(rig.handlers.beans(), tenant);

  @Test
  void aWideEventArrivesWholeAcrossACrash() {
    bulk.endpoints(receiver, Bulk.ENDPOINTS);
    bulk.events(1);
    rig.settle();
    assertThat(receiver.requests()).as("one step's worth, however wide").hasSize(200);

    assertThat(crashJobAfter(4)).isTrue();
    pass(Bulk.ENDPOINTS / 200 + 2);

    assertThat(receiver.requests())
        .extracting(Receiver.Request::target)
        .hasSize(Bulk.ENDPOINTS)
        .doesNotHaveDuplicates();
  }

  @Test
  void theSweeperFindsAllOfAWideEventWhoseMessagesWereLost() {
    bulk.endpoints(receiver, Bulk.ENDPOINTS);
    bulk.events(1);
    rig.fanOut();
    for (var step = rig.take("JOBS"); !step.isEmpty(); step = rig.take("JOBS")) {
      rig.deliver(step, Invocation.start());
    }
    assertThat(rig.take("SLOW")).hasSize(Bulk.ENDPOINTS);

    rig.advance(Duration.ofMinutes(1));

    assertThat(receiver.requests())
        .extracting(Receiver.Request::target)
        .hasSize(Bulk.ENDPOINTS)
        .doesNotHaveDuplicates();
  }

  @Test
  void aRepairWritesAWideEventInBatches() {
    bulk.endpoints(receiver, Bulk.ENDPOINTS);
    Instant since = rig.clock.instant();
    bulk.events(2);
    rig.loseTheStream();
    String job = rig.startRepair(since);

    pass(1);
    assertThat(receiver.requests()).hasSizeBetween(1, 250);

    assertThat(rig.finishJob(job).number("processed")).isEqualTo(2 * Bulk.ENDPOINTS);
    assertThat(receiver.requests()).hasSize(2 * Bulk.ENDPOINTS);
  }

  @Test
  void aBacklogIsResumedWholeAcrossACrash() {
    Hook hook = hook();
    hook.act("pause");
    List<String> ids = bulk.backlogged(hook);
    rig.settle();

    hook.act("resume");
    rig.settle();
    assertAllArriveOnceAcrossACrash(ids);
  }

  @Test
  void aBacklogIsRecoveredWholeAcrossACrash() {
    Hook hook = hook();
    List<String> ids = bulk.failed(hook);
    rig.settle();

    Answer job = hook.post("recover", Json.object().put("since", Instant.EPOCH)).ok();
    // One step chooses the deliveries that the next step retries.
    pass(2);
    assertAllArriveOnceAcrossACrash(ids);
    finish(job);
    assertThat(tenant.all("/webhook-deliveries?status=failed")).isEmpty();
  }

  @Test
  void aLongPeriodIsReplayedWholeAcrossACrash() {
    List<String> ids = bulk.events(Bulk.BACKLOG);
    rig.settle();

    Answer job = hook().post("replay", Json.object().put("since", Instant.EPOCH)).ok();
    pass(1);
    assertAllArriveOnceAcrossACrash(ids);
    finish(job);
  }

  private void assertAllArriveOnceAcrossACrash(List<String> ids) {
    assertThat(receiver.requests()).as("one step's worth, however many wait").hasSize(250);
    assertThat(crashJobAfter(100)).isTrue();
    assertThat(rig.take("FRESH")).as("a job stays out of the way of fresh events").isEmpty();

    pass(Bulk.BACKLOG / 250 + 2);
    assertThat(receiver.eventIds().stream().sorted().toList())
        .isEqualTo(ids.stream().sorted().toList());
  }
}

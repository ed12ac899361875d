package postrider.outage;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.client.Answer;
import postrider.core.Times;
import postrider.core.json.Json;
import postrider.dev.run.Invocation;
import postrider.testing.Hook;
import postrider.testing.Rig;
import postrider.testing.Tenant;

/** A job reports what it did itself, and why it skipped the rest. */
class JobCountsTest extends Outage {
  static final Json EVERYTHING = Json.object().put("since", Instant.EPOCH);

  @Test
  void replaysOfOnePeriodShareItsEventsBetweenThem() {
    publish(5);
    rig.settle();
    Hook hook = hook();
    List<Answer> jobs = Stream.generate(() -> hook.post("replay", EVERYTHING)).limit(3).toList();
    rig.clock.advance(Duration.ofSeconds(1));
    rig.deliver(rig.take("JOBS"), Invocation.start());

    assertThat(jobs)
        .map(job -> counts(finish(job)))
        .containsExactlyInAnyOrder("5 {}", "0 {\"pending\":5}", "0 {\"pending\":5}");
    assertThat(receiver.requests()).hasSize(5);
  }

  @Test
  void aReplayNamesEachReason() {
    Hook hook = hook("eventTypes", List.of("invoice.*"));
    receiver.answers(204, 500);
    for (int i = 0; i < 3; i++) {
      publish(1);
      rig.settle();
      rig.advance(Duration.ofSeconds(i == 1 ? 12 : 0));
    }
    hook.act("pause");
    tenant.post("/events", Tenant.event("unwanted", "order.placed")).ok();
    assertThat(events("webhook_delivery.failed")).hasSize(1);

    assertThat(counts(finish(hook.post("replay", EVERYTHING))))
        .as("the failure's service event is not counted")
        .isEqualTo("0 {\"delivered\":1,\"failed\":1,\"filtered\":1,\"pending\":1}");
  }

  @Test
  void aJobGivesItsPeriodWhichEndsAtItsStartAtTheLatest() {
    Hook hook = hook();
    String since = Times.format(rig.clock.instant().minus(Duration.ofDays(2)));
    String until = Times.format(rig.clock.instant().minus(Duration.ofDays(1)));
    Json closed = Json.object().put("since", since).put("until", until);

    for (Answer job :
        List.of(
            finish(hook.post("recover", closed)),
            finish(hook.post("replay", closed)),
            rig.admin.post("/repairs", closed))) {
      assertThat(List.of(job.text("since"), job.text("until"))).containsExactly(since, until);
    }
    Answer open = finish(hook.post("replay", Json.object().put("since", since)));
    assertThat(Instant.parse(open.text("until")))
        .isBetween(rig.clock.instant().minusSeconds(600), Instant.parse(open.text("createdAt")));
    Answer named = finish(hook.post("replay", Json.object().put("eventIds", publish(1))));
    assertThat(named.body()).contains("\"since\":null,\"until\":null");
  }

  @Test
  void aStepThatIsDoneAgainStillCountsItsOwnWork() {
    publish(4);
    rig.settle();
    receiver.answers(500);
    Hook hook = hook("eventTypes", List.of("invoice.*"));

    Answer replay = hook.post("replay", EVERYTHING);
    crashJobAtEveryCall();
    assertThat(finish(replay).number("processed")).isEqualTo(4);

    rig.advance(Duration.ofMinutes(1));
    Answer recover = hook.post("recover", EVERYTHING);
    // The job's first step chooses the deliveries, and its second retries them.
    crashTwoSteps(recover);
    assertThat(counts(finish(recover))).isEqualTo("4 {}");
  }

  @Test
  void aRepairCountsTheDeliveriesThatItMade() {
    hook();
    hook();
    Instant since = rig.clock.instant();
    publish(1);
    rig.settle();
    publish(2);
    rig.loseTheStream();

    assertThat(counts(rig.repair(since))).isEqualTo("4 {\"exists\":2}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"recover", "replay", "repair"})
  void aJobsPeriodBeginsWhereTheRetentionDoes(String kind) {
    Hook hook = hook();
    Function<Json, Answer> run =
        body ->
            kind.equals("repair")
                ? rig.finishJob("/repairs/" + rig.admin.post("/repairs", body).ok().text("id"))
                : finish(hook.post(kind, body));

    Answer all = run.apply(EVERYTHING);
    assertThat(Instant.parse(all.text("since")))
        .isEqualTo(Instant.parse(all.text("createdAt")).minus(Duration.ofDays(30)));

    Instant longAgo = Instant.parse("2001-01-01T00:00:00Z");
    Answer none = run.apply(Json.object().put("since", Instant.EPOCH).put("until", longAgo));
    assertThat(Stream.of("since", "until").map(none::text).map(Instant::parse))
        .containsOnly(longAgo);
  }

  @Test
  void aRecoveryStillFindsWhatALongerRetentionHasKept() {
    try (var own = Rig.start("RETRY_SCHEDULE", "10s")) {
      Tenant owner = own.tenant();
      Hook hook = Hook.create(owner, receiver);
      receiver.answers(500);
      owner.publish();
      own.settle();
      own.advance(Duration.ofSeconds(15));
      own.clock.advance(Duration.ofDays(10));
      own.redeploy(Rig.strict("RETENTION", "7d"));

      String job = hook.post("recover", EVERYTHING).ok().text("id");

      assertThat(own.finishJob(owner.path("/jobs/" + job)).number("processed")).isOne();
    }
  }

  private static String counts(Answer job) {
    return job.number("processed") + " " + job.object("skipped").body();
  }
}

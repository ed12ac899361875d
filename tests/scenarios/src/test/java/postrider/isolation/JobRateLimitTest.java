package postrider.isolation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.core.Times;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.job.JobRateLimit;
import postrider.core.json.Json;
import postrider.outage.Outage;
import postrider.scale.Bulk;
import postrider.service.job.Jobs;
import postrider.store.job.JobRateLimiter;
import postrider.testing.Hook;
import postrider.testing.MovedQueues;
import postrider.testing.Tenant;

/** Wide events, bursts and many jobs are handled in batches, behind other tenants' work. */
class JobRateLimitTest extends Outage {
  final Bulk bulk = new Bulk(rig.handlers.beans(), tenant);

  @Test
  void aWideEventCostsTheStreamAFewCallsAndStaysOffTheFreshQueue() {
    bulk.endpoints(receiver, 30);
    Hook narrow = hook("eventTypes", List.of("invoice.paid"));
    tenant.publish();
    rig.settle();
    bulk.events(20);
    tenant.publish();
    rig.aws.reset();

    rig.fanOut();

    assertThat(rig.aws.seen()).hasSizeLessThan(10);
    assertThat(rig.take("FRESH"))
        .singleElement()
        .matches(message -> message.body().contains(narrow.id().substring(3)));
    rig.settle();
    for (int second = 1; second <= 3; second++) {
      assertThat(receiver.requests()).hasSize(1 + 200 * second);
      pass(1);
    }
    assertThat(rig.rows("CONTROL").toString()).doesNotContain("spread_");
  }

  @Test
  void aBurstBeyondTheProjectsRateWaitsButItsQuietEndpointDoesNot() {
    bulk.endpoints(receiver, 20);
    Hook quiet = hook("eventTypes", List.of("invoice.paid"));
    bulk.events(30);
    tenant.publish();

    rig.fanOut();

    assertThat(rig.queues.messages())
        .filteredOn(message -> message.queueUrl().equals(rig.storage.output("FRESH_QUEUE")))
        .as("200 for each of two shards")
        .hasSize(400 + 1)
        .anyMatch(message -> message.body().contains(quiet.id().substring(3)));
    pass(1);
    assertThat(receiver.requests()).hasSize(600 + 1);
  }

  @Test
  void aWideEventShowsItsDeliveriesHoweverLongItsJobWaits() {
    bulk.endpoints(receiver, 30);
    String event = bulk.events(1).get(0);
    rig.fanOut();

    rig.clock.advance(Duration.ofHours(2));

    assertThat(tenant.all("/webhook-deliveries?eventId=" + event)).hasSize(30);
  }

  @Test
  void restartedBacklogReleasesKeepTheirSlotsAndReserveNoOthers() {
    var project = new ProjectId(tenant.id());
    var rateLimit = new JobRateLimit("test", Duration.ofSeconds(100));
    var random = new Random(1);
    List<EndpointId> endpoints = Stream.generate(() -> EndpointId.random(random)).limit(5).toList();
    rig.bean(Jobs.class).keepReleasing(project, endpoints, rateLimit);
    Instant end = rig.bean(JobRateLimiter.class).freeAt(project, rateLimit);

    rig.clock.advance(Times.SETTLING);
    rig.bean(Jobs.class).keepReleasing(project, endpoints, rateLimit);

    assertThat(rig.take("JOBS"))
        .filteredOn(message -> message.body().contains(tenant.id()))
        .hasSize(10);
    assertThat(rig.bean(JobRateLimiter.class).freeAt(project, rateLimit)).isEqualTo(end);
  }

  @Test
  void oneSweepWakesAnyNumberOfJobs() {
    var random = new Random(1);
    List<EndpointId> endpoints =
        Stream.generate(() -> EndpointId.random(random)).limit(120).toList();
    rig.bean(Jobs.class).keepReleasing(new ProjectId(tenant.id()), endpoints, JobRateLimit.IDLE);
    rig.take("JOBS");

    rig.clock.advance(Duration.ofMinutes(1));
    rig.sweep();

    assertThat(rig.take("JOBS"))
        .filteredOn(message -> message.body().contains(tenant.id()))
        .hasSize(120);
  }

  @Test
  void aProjectsJobsTakeTwoStepsASecondAndDelayNeitherItsBacklogReleaseNorAnotherProjectsJob() {
    Hook hook = hook();
    hook.act("pause");
    publish(1);
    rig.settle();
    Json all = Json.object().put("since", Instant.EPOCH);
    List<Answer> jobs =
        IntStream.range(0, 20).mapToObj(i -> hook.post("replay", all).ok()).toList();
    Tenant other = rig.tenant();
    String others = Hook.create(other, receiver).post("replay", all).ok().text("id");
    hook.act("resume");

    rig.clock.advance(Duration.ofSeconds(1));

    List<String> due =
        rig.queues.messages().stream()
            .filter(message -> !message.visibleAt().isAfter(rig.clock.instant()))
            .map(MovedQueues.Queued::body)
            .toList();
    assertThat(due)
        .anyMatch(body -> body.contains(others))
        .anyMatch(body -> body.contains("drain_"));
    assertThat(due)
        .filteredOn(body -> body.contains(tenant.id()) && body.contains("job_"))
        .hasSize(3);
    jobs.forEach(this::finish);
    assertThat(hook.states()).containsExactly("delivered 1");
  }
}

package postrider.outage;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import postrider.client.Answer;
import postrider.core.Times;
import postrider.dev.run.Invocation;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;

/**
 * Gives a test class one rig, and each test a new project. A delivery has two attempts, and the
 * breaker trips at three failures.
 */
public abstract class Outage {
  protected static Rig rig;

  @AutoClose protected final Receiver receiver = Receiver.tls();
  protected final Tenant tenant = rig.tenant();

  @BeforeAll
  static void startRig() {
    rig = Rig.start("RETRY_SCHEDULE", "10s", "SUSPEND_AFTER_FAILURES", "3", "STACK", "test");
  }

  @AfterAll
  static void stopRig() {
    rig.close();
  }

  /** This keeps jobs out of the next test, and tries erasure on whatever this test has left. */
  @AfterEach
  protected void eraseTheProject() {
    rig.aws.reset();
    tenant.call("DELETE", "");
    assertErasureFinishes();
  }

  protected void assertErasureFinishes() {
    for (int steps = 0; steps < 200 && !projectRows().isEmpty(); steps++) {
      rig.advance(Times.SETTLING);
    }
    assertThat(projectRows()).isEmpty();
  }

  /** The rows, of all tables, that name the project anywhere. */
  protected List<String> projectRows() {
    return Stream.of("EVENTS", "DELIVERIES", "CONTROL", "OUTBOX")
        .flatMap(table -> rig.rows(table).stream())
        .map(Object::toString)
        .filter(row -> row.contains(tenant.id()))
        .toList();
  }

  /** Options are pairs of names and values. */
  protected Hook hook(Object... options) {
    return Hook.create(tenant, receiver, options);
  }

  protected List<String> publish(int count) {
    return IntStream.range(0, count).mapToObj(i -> tenant.publish().text("id")).toList();
  }

  protected List<Answer> events(String type) {
    return tenant.all("/events?type=" + type);
  }

  /** Lets time pass a second at a time, which is the pace of jobs. */
  protected static void pass(int seconds) {
    for (int i = 0; i < seconds; i++) {
      rig.clock.advance(Duration.ofSeconds(1));
      rig.settle();
    }
  }

  protected Answer finish(Answer job) {
    assertThat(job.status()).as(job.body()).isEqualTo(202);
    return rig.finishJob(tenant.path("/jobs/" + job.text("id")));
  }

  /**
   * Runs the job's next step, which dies after this many calls and loses its message. The senders
   * go on, and the sweeper then wakes the job. Returns false if the step finished before the crash.
   */
  protected static boolean crashJobAfter(int calls) {
    rig.clock.advance(Duration.ofSeconds(1));
    var made = new AtomicInteger();
    var step = rig.take("JOBS");
    rig.aws.fail(request -> made.incrementAndGet() > calls);
    rig.deliver(step, Invocation.start());
    rig.aws.reset();
    if (made.get() <= calls) {
      return false;
    }
    rig.take("JOBS");
    rig.settle();
    rig.clock.advance(Duration.ofSeconds(31));
    rig.sweep();
    return true;
  }

  /** A step's calls run in parallel, so the first crashes may already carry the job to its end. */
  protected void crashTwoSteps(Answer job) {
    crashJobAtEveryCall();
    if (tenant.get("/jobs/" + job.text("id")).ok().text("status").equals("running")) {
      crashJobAtEveryCall();
    }
  }

  /** Crashes the job before its first call, then before its second, until a step gets through. */
  protected static void crashJobAtEveryCall() {
    int calls = 0;
    while (crashJobAfter(calls)) {
      calls++;
    }
    assertThat(calls).isGreaterThan(2);
  }

  /** Runs an action once, just before the first AWS call that matches. */
  protected static void justBefore(Predicate<SdkRequest> call, Runnable meanwhile) {
    var done = new AtomicBoolean();
    rig.aws.before(
        request -> {
          if (call.test(request) && !done.getAndSet(true)) {
            meanwhile.run();
          }
          return request;
        });
  }

  protected static boolean writesDelivery(SdkRequest request) {
    return request instanceof PutItemRequest put
        && put.tableName().equals(rig.storage.output("DELIVERIES_TABLE"));
  }
}

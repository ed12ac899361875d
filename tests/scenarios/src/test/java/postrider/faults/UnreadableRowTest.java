package postrider.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static postrider.testing.Damage.damage;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromN;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;

import com.amazonaws.services.lambda.runtime.events.DynamodbEvent;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.client.Answer;
import postrider.dev.run.Invocation;
import postrider.testing.Logs;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;

/** A row that cannot be decoded quarantines only its own project, which loses nothing. */
class UnreadableRowTest {
  @AutoClose final Rig rig = Rig.start("STACK", "test");
  @AutoClose final Receiver receiver = Receiver.tls();
  @AutoClose final Logs logs = new Logs();
  final Tenant before = tenant();
  final Tenant broken = tenant();
  final Tenant after = tenant();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "endpoint# | options | {\"eventTypes\":",
        "endpoint# | options | {\"anOptionOfALaterRelease\":true}",
        "endpoint# | hold | asleep",
        "endpoint# | at | yesterday",
        "project | endpointsVersion | one"
      })
  void fanOutGoesOnAndCatchesUpOnceTheRowIsFixed(String row, String column, String value) {
    publishToAll();
    publishToAll();
    Runnable fix = damage(rig, "CONTROL", "project#" + broken.id(), row, column, fromS(value));

    rig.settle();
    assertThat(receiver.requests()).hasSize(4);
    assertAlarm();
    int alarms = alarms();
    for (int i = 0; i < 3; i++) {
      rig.advance(Duration.ofMinutes(5));
    }
    assertThat(alarms()).as("it goes on with no traffic").isGreaterThanOrEqualTo(alarms + 3);

    catchUpAfter(fix);
    assertThat(broken.deliveries())
        .map(one -> one.text("status"))
        .containsExactly("delivered", "delivered");
    alarms = alarms();
    rig.advance(Duration.ofMinutes(10));
    assertThat(alarms()).isEqualTo(alarms);
  }

  @Test
  void eventsThatArriveMeanwhileJoinThoseThatWait() {
    Runnable fix = damage(rig, "CONTROL", "project#" + broken.id(), "endpoint#", "v", fromN("99"));
    for (int i = 0; i < 3; i++) {
      broken.publish();
      rig.settle();
      rig.advance(Duration.ofHours(9));
    }

    catchUpAfter(fix);

    assertThat(receiver.requests()).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource({"CONTROL,project#%s,endpoint#", "CONTROL,project#%s,project", "EVENTS,%s#,''"})
  void aRepairGoesOnPastTheProject(String table, String partition, String row) {
    publishToAll();
    rig.loseTheStream();
    Runnable fix = damage(rig, table, partition.formatted(broken.id()), row, "v", fromN("99"));

    Answer done = rig.repair(Instant.EPOCH);

    assertThat(receiver.requests()).hasSize(2);
    assertThat(done.object("skipped").number("project_set_aside")).isEqualTo(1);
    assertAlarm();
    catchUpAfter(fix);
    assertThat(broken.delivery().text("status")).isEqualTo("delivered");
  }

  @Test
  void anEventOfALaterReleaseInTheStreamHoldsUpNoOther() {
    publishToAll();
    var batch = new DynamodbEvent();
    batch.setRecords(rig.stream.read());
    batch.getRecords().get(1).getDynamodb().getNewImage().get("v").setN("99");

    assertThat(
            rig.handlers.fanOut().handleRequest(batch, Invocation.start()).getBatchItemFailures())
        .isEmpty();
    rig.settle();

    assertThat(receiver.requests()).hasSize(2);
    assertAlarm();
    catchUpAfter(() -> {});
    assertThat(broken.delivery().text("status")).isEqualTo("delivered");
  }

  @Test
  void anAwsFailureQuarantinesNoProject() {
    broken.publish();
    rig.aws.fail(QueryRequest.class::isInstance);

    assertThatThrownBy(rig::fanOut).hasMessageContaining("unfinished");

    assertThat(alarms()).isZero();
  }

  private Tenant tenant() {
    Tenant tenant = rig.tenant();
    tenant.endpoint(receiver.url());
    return tenant;
  }

  private void publishToAll() {
    Stream.of(before, broken, after).forEach(Tenant::publish);
  }

  private void catchUpAfter(Runnable fix) {
    fix.run();
    for (int minute = 0; minute < 5; minute++) {
      rig.advance(Duration.ofMinutes(1));
    }
  }

  private void assertAlarm() {
    assertThat(alarms()).isPositive();
    assertThat(logs.of("project set aside"))
        .map(line -> line.text("project"))
        .containsOnly(broken.id());
  }

  private int alarms() {
    return (int) logs.of("metrics").stream().filter(line -> line.has("ProjectsSetAside")).count();
  }
}

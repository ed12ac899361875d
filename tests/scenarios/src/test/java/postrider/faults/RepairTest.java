package postrider.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.client.Answer;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequest;

/** A repair creates the deliveries that were missed because stream records were lost. */
class RepairTest {
  @AutoClose static final Rig rig = Rig.start();
  @AutoClose final Receiver receiver = Receiver.tls();
  final Tenant tenant = rig.tenant();

  @BeforeEach
  void createAnEndpoint() {
    tenant.endpoint(receiver.url());
  }

  @AfterEach
  void fixAws() {
    rig.aws.reset();
  }

  @Test
  void aRepairMakesWhatIsMissingInItsPeriodAndNothingTwice() {
    tenant.publish();
    rig.loseTheStream();
    Instant since = rig.clock.instant().plusMillis(1);
    tenant.publish();
    rig.settle();
    Tenant other = rig.tenant();
    other.endpoint(receiver.url());
    other.endpoint(receiver.url());
    tenant.publish();
    IntStream.range(0, 140).parallel().forEach(i -> other.publish());
    rig.loseTheStream();
    rig.clock.advance(Duration.ofDays(2));

    assertThat(rig.repair(since).number("processed")).isEqualTo(281);
    assertThat(rig.repair(since).object("skipped").number("exists")).isEqualTo(282);

    assertThat(tenant.deliveries()).hasSize(2);
    assertThat(other.deliveries()).hasSize(280);
    assertThat(receiver.requests()).hasSize(282);
  }

  @Test
  void aRepairSurvivesFaultsAndTheLossOfItsOwnMessage() {
    Instant since = rig.clock.instant();
    IntStream.range(0, 5).forEach(i -> tenant.publish());
    rig.loseTheStream();
    rig.aws.fail(request -> request instanceof SendMessageBatchRequest);
    String job = rig.startRepair(since);

    var puts = new AtomicInteger();
    rig.aws.fail(
        request ->
            request instanceof PutItemRequest put
                && put.tableName().equals(rig.storage.output("DELIVERIES_TABLE"))
                && puts.incrementAndGet() == 3);
    rig.advance(Duration.ofMinutes(6));
    rig.finishJob(job);

    assertThat(puts).hasValueGreaterThan(3);
    assertThat(receiver.requests()).hasSize(5);
  }

  @Test
  void aRepairDoesNotSendAgainWhatHasExpired() {
    tenant.publish();
    rig.settle();
    rig.clock.advance(Duration.ofDays(31));
    rig.rows("DELIVERIES")
        .forEach(
            row ->
                rig.dynamo.deleteItem(
                    delete ->
                        delete
                            .tableName(rig.storage.output("DELIVERIES_TABLE"))
                            .key(Map.of("pk", row.get("pk"), "sk", row.get("sk")))));

    assertThat(rig.repair(Instant.EPOCH).number("processed")).isZero();
    assertThat(receiver.requests()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{} | 'since' is required",
        "{\"since\":\"yesterday\"} | 'since' must be an RFC 3339",
        "{\"since\":\"2999-01-01T00:00:00Z\"} | in the future",
        "{\"since\":\"2020-01-01T00:00:00Z\",\"untill\":1} | 'untill'"
      },
      quoteCharacter = '`')
  void aBadPeriodIsRefused(String body, String cause) {
    Answer refusal = rig.admin.post("/repairs", body);

    assertThat(refusal.status()).isEqualTo(400);
    assertThat(refusal.text("detail")).contains(cause);
  }
}

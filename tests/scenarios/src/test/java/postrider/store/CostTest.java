package postrider.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.api.Calls;
import postrider.bench.Meter;
import postrider.bench.Usage;
import postrider.core.Bytes;
import postrider.core.json.Json;
import postrider.delivery.Scenario;
import postrider.testing.Hook;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.model.DynamoDbRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryResponse;
import software.amazon.awssdk.services.kms.model.KmsRequest;
import software.amazon.awssdk.services.secretsmanager.model.SecretsManagerRequest;

/** What DynamoDB is asked to do, by the emulator's own count. */
class CostTest extends Scenario {
  static final Meter meter = new Meter();

  @BeforeAll
  static void meterTheFunctions() {
    rig.handlers = rig.deploy(Rig.strict(), meter);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 640})
  void anEventCostsTwoWriteUnitsAndADeliveryThreeAndItsManifestOne(int randomBytes) {
    Usage publishing = meter.restart();
    tenant.publishData(
        "{\"a\":\""
            + Base64.getEncoder().encodeToString(Bytes.random(new Random(1), randomBytes))
            + "\"}");
    assertThat(publishing.writeUnits()).isEqualTo(2);
    Usage delivering = meter.restart();
    rig.settle();

    assertThat(delivering.writeUnits()).isEqualTo(3 + 1);
    assertThat(receiver.requests().get(0).body()).hasSizeBetween(randomBytes * 3 / 2, 1023);
    assertThat(rig.aws.seen(DynamoDbRequest.class))
        .as("every write is a plain put")
        .allMatch(
            request ->
                request
                    .getClass()
                    .getSimpleName()
                    .matches("(PutItem|GetItem|BatchGetItem|Query)Request"));
  }

  @Test
  void aWarmDeliveryCallsNeitherKmsNorSecretsManager() {
    deliver(1);
    rig.aws.reset();
    deliver(3);

    assertThat(receiver.requests()).hasSize(4);
    assertThat(rig.aws.seen())
        .noneMatch(
            request -> request instanceof KmsRequest || request instanceof SecretsManagerRequest);
  }

  @Test
  void aFilteredListReadsNoMoreAmongTenTimesTheDeliveries() {
    receiver.answers(500);
    String event = tenant.publish().text("id");
    rig.settle();
    for (int attempt = 2; attempt <= 8; attempt++) {
      rig.advanceToNextAttempt(tenant.delivery());
    }
    receiver.answers(204);
    hook.act("disable");
    tenant.endpoint(receiver.url());
    List<String> filters = List.of("status=failed", "endpointId=" + hook.id(), "eventId=" + event);

    deliver(2);
    List<Integer> amongFew = filters.stream().map(this::rowsQueried).toList();
    deliver(18);

    assertThat(filters.stream().map(this::rowsQueried)).isEqualTo(amongFew).doesNotContain(0);
  }

  private int rowsQueried(String filter) {
    var rows = new AtomicInteger();
    rig.aws.after(
        (request, response) -> {
          if (response instanceof QueryResponse query) {
            rows.addAndGet(query.scannedCount());
          }
          return response;
        });
    assertThat(tenant.all("/webhook-deliveries?" + filter)).hasSize(1);
    return rows.get();
  }

  private void deliver(int events) {
    IntStream.range(0, events).forEach(i -> tenant.publish());
    rig.settle();
  }

  @Test
  void orderingCostsExtraOnlyForDeliveriesInAnOrderingGroup() {
    Function<String, Double> units =
        type -> {
          Usage usage = meter.restart();
          tenant
              .post(
                  "/events",
                  Tenant.event(UUID.randomUUID().toString(), type)
                      .put("resource", Json.object().put("type", "a").put("id", "1")))
              .ok();
          rig.settle();
          return usage.writeUnits();
        };
    assertThat(units.apply("plain")).isEqualTo(6);
    hook.patch("{\"eventTypes\":[\"plain\"]}").ok();
    Hook ordered =
        Hook.create(tenant, receiver, "ordering", "resource", "eventTypes", List.of("lined"));
    assertThat(units.apply("plain")).isEqualTo(6);
    double alone = units.apply("lined");
    ordered.act("pause");
    var unused = units.apply("lined");
    double blocked = units.apply("lined");
    Hook pulled = Hook.pulled(tenant, "eventTypes", List.of("pulled"));
    double offered = units.apply("pulled");
    Usage pulling = meter.restart();
    pulled
        .post(
            "ack",
            Json.object().put("deliveryIds", Calls.texts(pulled.act("pull").items(), "deliveryId")))
        .ok();
    assertThat(List.of(alone, blocked, offered + pulling.writeUnits()))
        .containsExactly(12.0, 10.0, 17.0);
  }
}

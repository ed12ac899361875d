package postrider.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.maintenance.KeyRotation;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItemsRequest;

class KeyRotationTest {
  @AutoClose final Rig rig = Rig.start();
  @AutoClose final Receiver receiver = Receiver.tls();
  final Tenant tenant = rig.tenant();
  final List<Hook> hooks = new ArrayList<>(List.of(Hook.create(tenant, receiver)));
  final KeyRotation operator = rig.deploy(Rig.strict()).beans().getBean(KeyRotation.class);

  @Test
  void everySecretOpensThroughoutAndAfterwardsNoneUnderTheOldKey() {
    Tenant keyed = tenant.with("Idempotency-Key", "k");
    Answer first = keyed.post("/webhook-endpoints", "{\"name\":\"N\",\"kind\":\"pull\"}").ok();
    String link = tenant.post("/portal-links", "{\"subject\":\"ann\"}").ok().text("token");
    Map<String, AttributeValue> oldKey = keyRow();

    var stopped = operator.begin();
    hooks.add(Hook.create(tenant, receiver));
    rig.clock.advance(KeyRotation.SETTLES_IN);
    hooks.add(Hook.create(tenant, receiver));
    var keys = operator.begin();
    assertAllAreSigned();
    rig.clock.advance(KeyRotation.SETTLES_IN);
    assertThatThrownBy(() -> operator.finish(stopped, count -> {}))
        .hasMessageContaining("Another rotation");
    operator.finish(keys, count -> {});

    assertThat(keyRow()).doesNotContainKey("formerKeys").isNotEqualTo(oldKey);
    rig.redeploy(Rig.strict());
    assertAllAreSigned();
    assertThat(keyed.post("/webhook-endpoints", "{\"name\":\"N\",\"kind\":\"pull\"}").body())
        .isEqualTo(first.body());
    assertThat(tenant.as(link).get("").status()).isEqualTo(401);

    rig.dynamo.putItem(put -> put.tableName(rig.storage.output("CONTROL_TABLE")).item(oldKey));
    rig.redeploy(Rig.strict());
    assertThat(hooks)
        .allMatch(hook -> hook.withKey("again").post("rotate-secret", "").status() >= 500);
  }

  @Test
  void aChangeThatHadReadTheOldCiphertextDoesNotWriteItBack() {
    var keys = operator.begin();
    rig.clock.advance(KeyRotation.SETTLES_IN);
    var once = new AtomicBoolean();
    rig.aws.before(
        request -> {
          if (request instanceof TransactWriteItemsRequest && !once.getAndSet(true)) {
            operator.finish(keys, count -> {});
          }
          return request;
        });
    hooks.get(0).act("pause");
    hooks.get(0).act("resume");
    assertThat(once).isTrue();
    rig.redeploy(Rig.strict());
    rig.advance(Duration.ofSeconds(5));
    assertAllAreSigned();
  }

  @Test
  void aSecretThatNoKeyOpensIsNamedAndStopsNothing() {
    Map<String, AttributeValue> row =
        rig.rows("CONTROL").stream()
            .filter(one -> one.get("sk").s().startsWith("endpoint#"))
            .findAny()
            .orElseThrow();
    var moved = new HashMap<>(row);
    moved.put("sk", AttributeValue.fromS("endpoint#damaged"));
    rig.dynamo.putItem(put -> put.tableName(rig.storage.output("CONTROL_TABLE")).item(moved));
    var keys = operator.begin();
    rig.clock.advance(KeyRotation.SETTLES_IN);
    assertThat(operator.finish(keys, count -> {}))
        .singleElement()
        .asString()
        .endsWith("endpoint#damaged");
    assertThat(keyRow()).doesNotContainKey("formerKeys");
  }

  private void assertAllAreSigned() {
    String id = tenant.publish().text("id");
    rig.settle();
    assertThat(hooks)
        .allMatch(
            hook ->
                receiver.requests().stream()
                    .anyMatch(
                        request ->
                            request.eventId().equals(id) && request.isSignedWith(hook.secret())));
  }

  private Map<String, AttributeValue> keyRow() {
    return rig.rows("CONTROL").stream()
        .filter(row -> row.get("sk").s().equals("dataKey"))
        .findAny()
        .orElseThrow();
  }
}

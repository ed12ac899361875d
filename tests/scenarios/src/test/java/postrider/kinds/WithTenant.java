package postrider.kinds;

import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import postrider.api.Calls;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Rig;
import postrider.testing.Tenant;

/** Gives a test class one rig, and each test a project and a receiver. */
abstract class WithTenant {
  @AutoClose static Rig rig;

  @AutoClose final Receiver receiver = Receiver.tls();
  final Tenant tenant = rig.tenant();

  @BeforeAll
  static void start() {
    rig = Rig.start("RETRY_SCHEDULE", "1s,1s");
  }

  @AfterEach
  void finish() {
    rig.aws.reset();
    pass(3);
  }

  /** The id's first letter is the event's resource. */
  static Json event(String id, String data) {
    return Json.object()
        .put("id", id)
        .put("type", "a")
        .put("resource", Json.object().put("type", "order").put("id", id.substring(0, 1)))
        .put("data", raw(data));
  }

  void publish(String... ids) {
    Stream.of(ids).forEach(id -> tenant.post("/events", event(id, "{}")).ok());
  }

  /** Lets this many short retries happen. */
  static void pass(int retries) {
    IntStream.rangeClosed(0, retries).forEach(i -> rig.advance(Duration.ofSeconds(2)));
  }

  static Json.Raw raw(String json) {
    return new Json.Raw(Calls.json(json));
  }

  Answer create(String fields) {
    return tenant
        .withNewKey()
        .post("/webhook-endpoints", Calls.json("{'name':'N'," + fields + "}"));
  }

  Answer act(Hook hook, String eventId, String action) {
    return tenant.post(
        "/webhook-deliveries/" + hook.deliveryOf(eventId).text("id") + "/" + action, "");
  }
}

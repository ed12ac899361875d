package postrider.kinds;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Hook;
import postrider.testing.LiveRig;
import postrider.testing.Receiver;
import postrider.testing.Tenant;

/** Tests ordering through the real pollers, where stream records and messages come in any order. */
class LiveOrderTest {
  private static final int RESOURCES = 3;
  private static final int EACH = 30;

  @AutoClose final LiveRig rig = new LiveRig("RETRY_SCHEDULE", "1s,1s,1s");
  @AutoClose final Receiver receiver = Receiver.tls().answers(500, 204);

  @Test
  void ninetyEventsOfThreeResourcesArriveInTheirOrder() {
    Tenant tenant = rig.tenant();
    Hook.create(tenant, receiver, "ordering", "resource");

    IntStream.range(0, RESOURCES)
        .parallel()
        .forEach(resource -> idsOf(resource).forEach(id -> publish(tenant, resource, id)));

    // The wait starts again with each request, so a busy machine is not taken for a standstill.
    IntStream.rangeClosed(1, RESOURCES * EACH + 1).forEach(receiver::awaitRequests);
    List<String> accepted =
        receiver.requests().stream()
            .skip(1)
            .map(request -> request.header("BusinessMode-Event-Id"))
            .toList();
    for (int resource = 0; resource < RESOURCES; resource++) {
      assertThat(accepted.stream().filter(idsOf(resource)::contains))
          .containsExactlyElementsOf(idsOf(resource));
    }
  }

  private static List<String> idsOf(int resource) {
    return IntStream.range(0, EACH).mapToObj(number -> resource + "-" + number).toList();
  }

  private static Answer publish(Tenant tenant, int resource, String id) {
    Json order = Json.object().put("type", "order").put("id", "" + resource);
    return tenant.post("/events", Tenant.event(id, "order.changed").put("resource", order)).ok();
  }
}

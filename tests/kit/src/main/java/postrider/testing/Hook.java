package postrider.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import postrider.client.Answer;
import postrider.core.json.Json;

/** An endpoint, used through the API. */
public record Hook(Tenant tenant, Answer created) {
  /** Options are pairs of names and values. */
  public static Hook create(Tenant tenant, Receiver receiver, Object... options) {
    return of(tenant, Json.object().put("name", "Endpoint").put("url", receiver.url()), options);
  }

  /** Returns a copy whose calls carry this Idempotency-Key. */
  public Hook withKey(String key) {
    return new Hook(tenant.with("Idempotency-Key", key), created);
  }

  public String id() {
    return created.text("id");
  }

  /** The secret that the endpoint was created with. */
  public String secret() {
    return created.text("signingSecret");
  }

  public Answer read() {
    return tenant.get(path()).ok();
  }

  public Answer patch(Object body) {
    return tenant.api().call("PATCH", tenant.path(path()), body.toString().getBytes(UTF_8));
  }

  public Answer delete() {
    return tenant.call("DELETE", path());
  }

  public Answer post(String action, Object body) {
    return tenant.post(path() + "/" + action, body);
  }

  /** Posts an action without a body. The call must succeed. */
  public Answer act(String action) {
    return post(action, "").ok();
  }

  public String hold() {
    return read().optional("hold");
  }

  public List<Answer> deliveries() {
    return tenant.all("/webhook-deliveries?limit=100&endpointId=" + id());
  }

  /** Each delivery's status and attempt count, such as {@code pending 0}, newest first. */
  public List<String> states() {
    return deliveries().stream()
        .map(delivery -> delivery.text("status") + " " + delivery.number("attemptCount"))
        .toList();
  }

  public String path() {
    return "/webhook-endpoints/" + id();
  }

  /** The endpoint's newest delivery of that event. */
  public Answer deliveryOf(String eventId) {
    return tenant.all("/webhook-deliveries?endpointId=" + id() + "&eventId=" + eventId).get(0);
  }

  /** Creates a pull endpoint. Options are pairs of names and values. */
  public static Hook pulled(Tenant tenant, Object... options) {
    return of(tenant, Json.object().put("name", "Endpoint").put("kind", "pull"), options);
  }

  private static Hook of(Tenant tenant, Json body, Object... options) {
    for (int i = 0; i < options.length; i += 2) {
      body.put((String) options[i], options[i + 1]);
    }
    return new Hook(tenant, tenant.withNewKey().post("/webhook-endpoints", body).ok());
  }
}

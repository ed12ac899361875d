package postrider.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.UUID;
import postrider.client.Answer;
import postrider.client.Api;
import postrider.core.json.Json;

/** A project, used through the API. Paths are relative to it. */
public record Tenant(Api api, String id) {
  public static Tenant create(Api admin) {
    return new Tenant(admin, admin.post("/projects", "{\"name\":\"Tenant\"}").ok().text("id"));
  }

  public Tenant as(String credential) {
    return new Tenant(api.as(credential), id);
  }

  public Tenant with(String header, String value) {
    return new Tenant(api.with(header, value), id);
  }

  /** Returns a copy whose calls carry a new Idempotency-Key. */
  public Tenant withNewKey() {
    return with("Idempotency-Key", UUID.randomUUID().toString());
  }

  public String path(String rest) {
    return "/projects/" + id + rest;
  }

  public Answer get(String rest) {
    return api.get(path(rest));
  }

  public Answer post(String rest, Object body) {
    return api.post(path(rest), body);
  }

  public Answer call(String method, String rest) {
    return api.call(method, path(rest), new byte[0]);
  }

  public Answer call(String method, String rest, Object body) {
    return api.call(method, path(rest), body.toString().getBytes(UTF_8));
  }

  public List<Answer> all(String rest) {
    return api.all(path(rest)).toList();
  }

  /** Creates an endpoint. */
  public Answer endpoint(String url) {
    return withNewKey()
        .post("/webhook-endpoints", Json.object().put("name", "Endpoint").put("url", url))
        .ok();
  }

  /** An event's body with empty data, to which more fields can be added. */
  public static Json event(String id, String type) {
    return Json.object().put("id", id).put("type", type).put("data", Json.object());
  }

  /** Publishes a small event. */
  public Answer publish() {
    return publishData("{}");
  }

  public Answer publishData(String data) {
    return post("/events", "{\"type\":\"invoice.paid\",\"data\":" + data + "}").ok();
  }

  public List<Answer> deliveries() {
    return all("/webhook-deliveries?limit=100");
  }

  /** The project's one delivery. */
  public Answer delivery() {
    List<Answer> all = deliveries();
    assertThat(all).hasSize(1);
    return all.get(0);
  }

  /** Lists the newest first. */
  public List<Answer> attempts(Answer delivery) {
    return all("/webhook-deliveries/" + delivery.text("id") + "/attempts");
  }

  public Answer retry(Answer delivery) {
    return call("POST", "/webhook-deliveries/" + delivery.text("id") + "/retry");
  }
}

package postrider.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import postrider.client.Answer;
import postrider.client.Api;
import postrider.core.json.Json;
import postrider.testing.Rig;
import postrider.testing.Tenant;
import postrider.testing.Unchecked;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/** What the API's tests share. */
public final class Calls {
  static final String EVENT = "{\"type\":\"invoice.paid\",\"data\":{}}";
  static final String FULL_EVENT =
      json(
          "{'id':'e1','type':'a.b','version':2,'occurredAt':'2020-01-02T03:04:05.000Z','resource':{'type':'invoice','id':'7'},'data':{'n':1}}");
  static final String ENDPOINTS = "/webhook-endpoints";
  static final String ENDPOINT = "{\"name\":\"Hook\",\"url\":\"https://receiver.test/\"}";

  private Calls() {}

  /** JSON written with single quotes. */
  public static String json(String text) {
    return text.replace('\'', '"');
  }

  static String encoded(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  static String token(Api admin, String subject) {
    return admin
        .post("/developer-tokens", Json.object().put("subject", subject))
        .ok()
        .text("token");
  }

  /** Makes the subject a member, and returns a token for them. */
  static String member(Tenant tenant, String subject) {
    tenant.post("/members", Json.object().put("subject", subject)).ok();
    return token(tenant.api(), subject);
  }

  static Answer apiKey(Tenant tenant) {
    return tenant
        .api()
        .post("/api-keys", Json.object().put("name", "Key").put("projectId", tenant.id()))
        .ok();
  }

  /**
   * Creates a key for the tenant, or for all projects if it is null. Scopes are space-separated.
   */
  static Api keyWith(Api admin, Tenant tenant, String scopes) {
    return admin.as(
        admin
            .post(
                "/api-keys",
                Json.object()
                    .put("name", "Key")
                    .put("projectId", tenant == null ? null : tenant.id())
                    .put("allProjects", tenant == null)
                    .put("scopes", List.of(scopes.split(" ", -1))))
            .ok()
            .text("key"));
  }

  public static Api link(Tenant tenant, String role) {
    return tenant
        .api()
        .as(
            tenant
                .post("/portal-links", Json.object().put("subject", "guest").put("role", role))
                .ok()
                .text("token"));
  }

  public static Answer send(Api caller, String method, String path, Object body) {
    return caller.call(method, path, body.toString().getBytes(UTF_8));
  }

  public static List<String> texts(List<Answer> items, String field) {
    return items.stream().map(item -> item.text(field)).toList();
  }

  public static void assertProblem(Answer answer, int status, String code, String cause) {
    assertThat(answer.status()).as("%s", answer).isEqualTo(status);
    assertThat(answer.headers().firstValue("Content-Type")).hasValue("application/problem+json");
    assertThat(answer.number("status")).isEqualTo(status);
    assertThat(answer.text("code")).isEqualTo(code);
    assertThat(answer.text("detail")).contains(cause);
  }

  /** Makes the call, and asserts that it changed no table. */
  public static Answer assertStoresNothing(Rig rig, Supplier<Answer> call) {
    Set<Map<String, AttributeValue>> before = rows(rig);
    Answer answer = call.get();
    assertThat(rows(rig)).as("the rows after %s", answer).isEqualTo(before);
    return answer;
  }

  /** Every stored value as text, binary ones too. */
  static String storedText(Rig rig) {
    return rows(rig).stream()
        .flatMap(row -> row.values().stream())
        .map(
            value ->
                value.b() == null
                    ? value.toString()
                    : value.b().asString(StandardCharsets.ISO_8859_1))
        .collect(Collectors.joining("\n"));
  }

  /** Makes eight calls at once. */
  public static List<Answer> race(IntFunction<Answer> call) {
    var start = new CyclicBarrier(8);
    return IntStream.range(0, start.getParties())
        .mapToObj(
            i ->
                CompletableFuture.supplyAsync(
                    () -> {
                      Unchecked.get(start::await);
                      return call.apply(i);
                    },
                    work -> new Thread(work).start()))
        .toList()
        .stream()
        .map(CompletableFuture::join)
        .toList();
  }

  private static Set<Map<String, AttributeValue>> rows(Rig rig) {
    return Stream.of("EVENTS", "DELIVERIES", "CONTROL")
        .flatMap(table -> rig.rows(table).stream())
        .collect(Collectors.toSet());
  }

  static void assertOnlyReads(Rig rig) {
    assertThat(rig.aws.seen())
        .allMatch(
            request ->
                request.getClass().getSimpleName().matches("(Get|BatchGet|Query|Decrypt).*"));
  }
}

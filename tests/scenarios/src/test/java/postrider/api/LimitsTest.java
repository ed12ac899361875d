package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.json;

import java.nio.file.Path;
import java.util.Collections;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import postrider.client.Answer;
import postrider.testing.Launched;
import postrider.testing.Tenant;

/** Sends input over each limit to a process with a heap of 256 MB. */
class LimitsTest {
  /** Leaves room for a few fields in a body of 4 MiB. */
  static final int ROOM = (4 << 20) - 200;

  static final String LONG = "a".repeat(ROOM);

  @TempDir static Path data;
  @AutoClose static Launched dev;
  static Tenant tenant;
  static String endpoint;

  @BeforeAll
  static void start() {
    dev = Launched.dev(data);
    tenant = Tenant.create(dev.admin()).with("Idempotency-Key", "key");
    endpoint = "/webhook-endpoints/" + tenant.endpoint("https://receiver.test/").text("id");
    // This keeps anything from ever being sent to the endpoint.
    tenant.post(endpoint + "/pause", "").ok();
  }

  static Stream<Arguments> pastALimit() {
    String events = tenant.path("/events");
    String endpoints = tenant.path("/webhook-endpoints");
    String event = "{'type':'a','data':{},%s}";
    String options = "{'name':'a','url':'https://receiver.test/',%s}";
    String fields =
        IntStream.range(0, 300_000)
            .mapToObj(i -> "'" + i + "':''")
            .collect(Collectors.joining(","));
    String list = "'a',".repeat(ROOM / 4) + "'a'";
    return Stream.of(
        overLimit("4 MiB", 413, events, event, " ".repeat(4 << 20)),
        overLimit("the limit is 262144", 413, events, "{'type':'a','data':{'a':'%s'}}", LONG),
        overLimit(
            "the limit is 262144", 413, events, "{'type':'a','data':{'a':%s}}", "1".repeat(ROOM)),
        overLimit("the limit is 262144", 413, events, "{'type':'a','data':{%s}}", fields),
        overLimit("200 levels", 400, events, "{'type':'a','data':%s", "[".repeat(ROOM)),
        overLimit("200 levels", 400, events + "/batch", "{'events':[%s", "[".repeat(ROOM)),
        overLimit("1000 fields", 400, events, event, fields),
        overLimit("Unknown field", 400, events, event, "'" + LONG + "':1"),
        overLimit("not valid JSON", 400, events, event, "'id':" + LONG),
        overLimit("'type'", 400, events, "{'type':'%s','data':{}}", LONG),
        overLimit("'id'", 400, events, event, "'id':'" + LONG + "'"),
        overLimit("'version'", 400, events, event, "'version':" + "1".repeat(ROOM)),
        overLimit("'occurredAt'", 400, events, event, "'occurredAt':'" + LONG + "'"),
        overLimit(
            "'resource.id'", 400, events, event, "'resource':{'type':'a','id':'" + LONG + "'}"),
        overLimit(
            "at most 100", 400, events + "/batch", "{'events':[%s{}]}", "{},".repeat(ROOM / 3)),
        overLimit("'name'", 400, endpoints, "{'name':'%s','url':'https://receiver.test/'}", LONG),
        overLimit(
            "'url'", 400, endpoints, "{'name':'a','url':'https://%s/'}", "a.".repeat(ROOM / 2)),
        overLimit("at most 100", 400, endpoints, options, "'eventTypes':[" + list + "]"),
        overLimit("'eventTypes'", 400, endpoints, options, "'eventTypes':['" + LONG + "']"),
        overLimit("8192 bytes", 400, endpoints, options, "'headers':{'a':'" + LONG + "'}"),
        overLimit("1000 fields", 400, endpoints, options, "'headers':{" + fields + "}"),
        overLimit(
            "'signingSecret'", 400, endpoints, options, "'signingSecret':'whsec_" + LONG + "'"),
        overLimit("at most 100", 400, tenant.path(endpoint + "/replay"), "{'eventIds':[%s]}", list),
        overLimit("'id'", 400, "/projects", "{'name':'a','id':'%s'}", LONG),
        overLimit("'subject'", 400, "/developer-tokens", "{'subject':'%s'}", LONG));
  }

  private static Arguments overLimit(
      String cause, int status, String path, String form, String filling) {
    return Arguments.of(
        cause, status, path, (Supplier<String>) () -> json(form.formatted(filling)));
  }

  @ParameterizedTest(name = "{index}: {0}")
  @MethodSource("pastALimit")
  void inputOverALimitIsRefusedWithAShortMessageThatNamesTheCause(
      String cause, int status, String path, Supplier<String> body) {
    Answer answer = tenant.api().post(path, body.get());

    assertThat(answer.body()).hasSizeLessThan(1000);
    assertThat(answer.status()).as("%s", answer).isEqualTo(status);
    assertThat(answer.text("detail")).contains(cause);
  }

  @Test
  void aLongParameterOrKeyIsRefusedWithAShortMessage() {
    String text = "a".repeat(20_000);

    assertProblem(tenant.get("/events?cursor=" + text), 400, "invalid_cursor", "cursor");
    assertProblem(
        tenant.get("/events?limit=" + "1".repeat(20_000)), 400, "invalid_request", "'limit'");
    assertProblem(tenant.get("/events/" + text), 404, "not_found", "event");
    assertProblem(
        tenant.with("Idempotency-Key", text).post(endpoint + "/rotate-secret", ""),
        400,
        "invalid_request",
        "'Idempotency-Key'");
  }

  @Test
  void theDeepestEventFailsAloneInItsBatch() {
    String deep = "[".repeat(ROOM / 2) + "]".repeat(ROOM / 2);

    Answer answer =
        Tenant.create(dev.admin())
            .post(
                "/events/batch",
                json("{'events':[{'type':'a','data':{'a':" + deep + "}},{'type':'a','data':{}}]}"));

    assertThat(answer.list("results")).map(each -> each.number("status")).containsExactly(400, 202);
    assertThat(answer.body()).contains("200 levels");
  }

  @Test
  void theLargestBatchIsTaken() {
    String event = json("{'type':'a','data':{'a':'" + "a".repeat(ROOM / 100 - 40) + "'}}");

    Answer answer =
        Tenant.create(dev.admin())
            .post(
                "/events/batch",
                "{\"events\":[" + String.join(",", Collections.nCopies(100, event)) + "]}");

    assertThat(answer.list("results"))
        .hasSize(100)
        .allMatch(result -> result.number("status") == 202);
  }
}

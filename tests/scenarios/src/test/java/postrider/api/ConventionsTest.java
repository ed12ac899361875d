package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.EVENT;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.assertStoresNothing;
import static postrider.api.Calls.json;

import java.io.ByteArrayInputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.client.Answer;
import postrider.testing.Rig;
import postrider.testing.Tenant;

class ConventionsTest {
  @AutoClose static final Rig rig = Rig.start();
  static final Tenant tenant = rig.tenant();

  static String nested(int levels) {
    return json(
        "{'type':'t','data':{'a':" + "[".repeat(levels - 2) + "]".repeat(levels - 2) + "}}");
  }

  @Test
  void timesHaveMillisecondsAndNothingEmptyIsLeftOut() {
    rig.clock.advanceTo(rig.clock.instant().truncatedTo(ChronoUnit.SECONDS).plusMillis(1999));
    Answer endpoint = tenant.endpoint("https://receiver.test/");

    assertThat(endpoint.text("createdAt"))
        .matches("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d\\.000Z");
    assertThat(endpoint.optional("disabledAt")).isNull();
    assertThat(tenant.get("/members").body()).isEqualTo(json("{'items':[],'nextCursor':null}"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "application/x-www-form-urlencoded",
        "text/plain; charset=ISO-8859-1",
        "multipart/form-data",
        "not a type"
      })
  void aBodyIsUtf8JsonWhateverItsContentTypeWithOrWithoutABom(String type) {
    for (String start : List.of("", "\uFEFF")) {
      Answer project =
          rig.admin
              .with("Content-Type", type)
              .with("Accept", type)
              .post("/projects", start + json("{\r\n'name':'100%zz é+&😀'\r\n}\r\n"));

      assertThat(project.ok().text("name")).isEqualTo("100%zz é+&😀");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      ``                                                            | empty
      []                                                            | JSON object
      type=t                                                        | line 1
      {'type':'t','data':{}                                         | line 1
      {'type':'t','data':{},}                                       | line 1
      {'type':'t','data':{'n':NaN}}                                 | NaN
      {'type':'t','data':{'s':'\\x'}}                               | escape
      {'type':'t','data':{}}{}                                      | one object
      {'type':'t','type':'t','data':{}}                             | 'type' is repeated
      {'type':'t','data':{},'resource':{'type':'a','id':'1','id':'2'}} | 'resource.id' is repeated
      """)
  void aBodyThatIsNotOneJsonObjectIsRefused(String body, String cause) {
    assertProblem(
        assertStoresNothing(rig, () -> tenant.post("/events", json(body))),
        400,
        "invalid_json",
        cause);
  }

  /** API Gateway decodes the first two as text, with U+FFFD in place of bad bytes. */
  @ParameterizedTest
  @ValueSource(strings = {"application/json", "Text/plain; charset=x", "application/octet-stream"})
  void otherEncodingsAreRefusedAndARealReplacementCharacterIsNot(String type) {
    Tenant typed = tenant.with("Content-Type", type);
    String event = json("{'type':'t','data':{'name':'René'}}");
    for (byte[] body :
        List.of(
            event.getBytes(StandardCharsets.ISO_8859_1),
            event.getBytes(StandardCharsets.UTF_16),
            // This body is over 4 MiB only once it is decoded.
            event.replace("é", "é".repeat(2 << 20)).getBytes(StandardCharsets.ISO_8859_1))) {
      assertProblem(
          assertStoresNothing(rig, () -> typed.api().call("POST", tenant.path("/events"), body)),
          400,
          "invalid_json",
          "not valid UTF-8");
    }

    String id = typed.publishData(json("{'name':'Ren\uFFFD é😀'}")).text("id");
    assertThat(tenant.get("/events/" + id).body()).contains("Ren\uFFFD é😀");
  }

  @Test
  void withNoLengthToCompareAReplacementCharacterIsRefused() throws Exception {
    byte[] body = json("{'name':'René'}").getBytes(StandardCharsets.ISO_8859_1);
    var chunked =
        HttpRequest.newBuilder(rig.admin.url().resolve("/projects"))
            .version(HttpClient.Version.HTTP_1_1)
            .header("Authorization", "Bearer " + rig.storage.adminKey())
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body)));

    var reply =
        HttpClient.newHttpClient().send(chunked.build(), HttpResponse.BodyHandlers.ofString());

    assertThat(reply.statusCode()).isEqualTo(400);
    assertThat(reply.body()).contains("invalid_json", "Content-Length");
  }

  @Test
  void nestingEndsAt200Levels() {
    assertThat(tenant.post("/events", nested(200)).status()).isEqualTo(202);
    for (int levels : List.of(201, 100_000)) {
      assertProblem(
          assertStoresNothing(rig, () -> tenant.post("/events", nested(levels))),
          400,
          "invalid_json",
          "200 levels");
    }
  }

  @Test
  void aRequestEndsAt4MiB() {
    String max = EVENT + " ".repeat((4 << 20) - EVENT.length());

    assertThat(tenant.post("/events", max).status()).isEqualTo(202);
    assertProblem(
        assertStoresNothing(rig, () -> tenant.post("/events", max + " ")),
        413,
        "payload_too_large",
        "4 MiB");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/nothing",
        "//projects",
        "/projects//events",
        "/projects/%00",
        "/projects/%FF",
        "/projects/a%7Cb",
        "/projects/%25zz",
        "/projects/%7Bx%7D",
        "/projects/a;b",
        "/projects/a%3Fb",
        "/projects/.."
      })
  void anOddPathIsA404(String path) {
    assertProblem(rig.admin.get(path), 404, "not_found", "No such");
  }

  @ParameterizedTest
  @ValueSource(strings = {"DELETE", "PUT", "PATCH", "OPTIONS", "TRACE", "PURGE"})
  void aWrongMethodIsA405ThatNamesTheRightOnes(String method) {
    Answer answer = tenant.call(method, "/events");

    assertProblem(answer, 405, "method_not_allowed", "POST");
    assertThat(answer.headers().firstValue("Allow")).hasValue("GET, HEAD, POST");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      /events?limit=0                      | 'limit'
      /events?limit=101                    | 'limit'
      /events?limit=1,2                    | 'limit'
      /events?limit=                       | 'limit'
      /events?limit=1&limit=2              | 'limit' is repeated
      /events?type=a%20b                   | 'type'
      /events?resourceId=                  | 'resourceId'
      /events?resourceId=Ren%E9            | UTF-8
      /events?since=2026-01-01             | 'since'
      /events?until=1767225600             | 'until'
      /events?since=2026-01-02T00:00:00Z&until=2026-01-01T00:00:00Z | 'since' is after 'until'
      /webhook-deliveries?status=sent      | 'status'
      /webhook-deliveries?eventId=...      | 'eventId'
      /webhook-deliveries?endpointId=      | 'endpointId'
      """)
  void aBadQueryNamesItsParameter(String path, String cause) {
    assertProblem(tenant.get(path), 400, "invalid_request", cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      /projects         | {}                                              | 'name'
      /projects         | {'name':' '}                                    | 'name'
      /projects         | {'name':7}                                      | 'name'
      /projects         | {'name':'\\ud800'}                              | 'name'
      /projects         | {'name':'P','id':'a#b'}                         | 'id'
      /projects         | {'name':'P','id':''}                            | 'id'
      /developer-tokens | {}                                              | 'subject'
      /developer-tokens | {'subject':'a/b'}                               | 'subject'
      /developer-tokens | {'subject':'s','expiresInSeconds':59}           | 'expiresInSeconds'
      /developer-tokens | {'subject':'s','expiresInSeconds':86401}        | 'expiresInSeconds'
      /developer-tokens | {'subject':'s','expiresInSeconds':'60'}         | 'expiresInSeconds'
      /api-keys         | {'name':'K'}                                    | exactly one
      /api-keys         | {'name':'K','allProjects':false}                | exactly one
      /api-keys         | {'name':'K','allProjects':true,'projectId':'p'} | exactly one
      /api-keys         | {'name':'K','allProjects':'true'}               | 'allProjects'
      /api-keys         | {'name':'K','projectId':'a b'}                  | 'projectId'
      /api-keys         | {'allProjects':true}                            | 'name'
      """)
  void aBadFieldIsNamedAndNothingIsStored(String path, String body, String cause) {
    assertProblem(
        assertStoresNothing(rig, () -> rig.admin.post(path, json(body))),
        400,
        "invalid_request",
        cause);
  }
}

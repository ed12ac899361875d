package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.client.Answer;
import postrider.testing.Rig;
import postrider.testing.Tenant;

class OpenApiTest {
  @AutoClose static final Rig rig = Rig.start();
  static final Answer document = rig.anyone.get("/openapi.json").ok();
  static final Answer schemas = document.object("components").object("schemas");

  static List<String> names(Answer object) {
    var names = new ArrayList<String>();
    object.json().entries().forEach(entry -> names.add(entry.getKey()));
    return names;
  }

  static List<String> required(String schema) {
    return schemas.object(schema).list("required").stream()
        .map(name -> name.json().getStringValue())
        .toList();
  }

  @Test
  void schemasHaveShortNamesAndEveryReferenceResolves() {
    assertThat(names(schemas))
        .contains("ApiKeyPage", "NewEvent", "Project")
        .doesNotContain("AuditLog", "Caller")
        .allMatch(name -> name.matches("[A-Za-z]+"));
    assertThat(
            Pattern.compile("#/components/schemas/([^\"]*)")
                .matcher(document.body())
                .results()
                .map(ref -> ref.group(1)))
        .hasSameElementsAs(names(schemas));
    assertThat(document.body()).doesNotContain("\"access\"");
  }

  @Test
  void aRequestNeedsItsRequiredFieldsAndTakesNoUnknownOnes() {
    assertThat(required("NewEvent")).containsExactly("type", "data");
    assertThat(required("NewApiKey")).containsExactly("name");
    assertThat(required("NewToken")).containsExactly("subject");
    assertThat(required("NewEndpoint")).containsExactly("name");
    for (String request : List.of("NewEvent", "Resource", "NewProject", "NewEndpoint")) {
      assertThat(schemas.object(request).text("additionalProperties")).isEqualTo("false");
    }
    assertThat(
            schemas
                .object("NewEvent")
                .object("properties")
                .object("data")
                .text("additionalProperties"))
        .isEqualTo("true");
  }

  @Test
  void aReplyHasExactlyTheFieldsThatItsSchemaRequires() {
    Tenant tenant = rig.tenant();
    tenant.endpoint("https://receiver.test/");
    Answer accepted = tenant.publish();
    rig.fanOutAndReconcile();

    Map.of(
            "AcceptedEvent", accepted,
            "Project", tenant.get(""),
            "EventPage", tenant.get("/events"),
            "Event", tenant.all("/events").get(0),
            "Envelope", tenant.get("/events/" + accepted.text("id")),
            "Endpoint", tenant.all("/webhook-endpoints").get(0),
            "Delivery", tenant.delivery(),
            "Problem", tenant.get("/events/none"))
        .forEach((schema, reply) -> assertThat(names(reply)).hasSameElementsAs(required(schema)));
  }

  @ParameterizedTest
  @CsvSource({
    "/projects/{projectId}/webhook-endpoints, true, 201, EndpointWithSecret",
    "/projects, false, 201, Project",
    "/api-keys, false, 201, CreatedApiKey",
    "/repairs, false, 202, Job",
    "/projects/{projectId}/events, false, 202, AcceptedEvent",
    "/projects/{projectId}/events/batch, false, 200, BatchResults",
    "/projects/{projectId}/webhook-endpoints/{endpointId}/test, false, 202, AcceptedEvent",
    "/projects/{projectId}/webhook-endpoints/{endpointId}/recover, false, 202, Job",
    "/projects/{projectId}/webhook-endpoints/{endpointId}/replay, false, 202, Job"
  })
  void aRouteThatMakesSomethingDescribesItsKeyAndItsReply(
      String path, boolean required, String status, String reply) {
    Answer route = document.object("paths").object(path).object("post");

    assertThat(route.list("parameters"))
        .filteredOn(parameter -> parameter.text("name").equals("Idempotency-Key"))
        .singleElement()
        .satisfies(
            key -> {
              assertThat(key.body().contains("\"required\":true")).isEqualTo(required);
              assertThat(key.object("schema").text("pattern")).isEqualTo("^[!-~]{1,255}$");
            });
    assertThat(route.object("responses").object(status).body())
        .contains("application/json", "\"#/components/schemas/" + reply + "\"");
  }

  @ParameterizedTest
  @CsvSource({"NewProject, id", "NewApiKey, projectId", "NewEvent, id"})
  void anIdsPatternIsItsWholeRule(String schema, String field) {
    Answer fields =
        document.object("components").object("schemas").object(schema).object("properties");
    var valid = Pattern.compile(fields.object(field).text("pattern")).asPredicate();

    assertThat(List.of("order.1001", ".a", "a".repeat(256))).allMatch(valid);
    assertThat(List.of("", ".", "..", "a/b", "a".repeat(257))).noneMatch(valid);
  }

  @Test
  void noFieldHasADefaultAndClosedSetsListTheirValues() {
    assertThat(schemas.body()).doesNotContain("\"default\":");
    Map.of(
            "Endpoint",
            List.of("status", "hold", "bodyFormat", "signatureScheme"),
            "Delivery",
            List.of("status", "lastErrorCode"),
            "Attempt",
            List.of("errorCode"),
            "Job",
            List.of("kind", "status"),
            "Member",
            List.of("role"),
            "EndpointHealth",
            List.of("state"))
        .forEach(
            (schema, fields) ->
                assertThat(fields)
                    .allMatch(
                        field ->
                            schemas
                                    .object(schema)
                                    .object("properties")
                                    .object(field)
                                    .list("enum")
                                    .size()
                                > 1));
  }

  /** A generated client takes them by position, and would not notice that two strings swapped. */
  @ParameterizedTest
  @CsvSource({
    "'', projectId Idempotency-Key",
    "/{endpointId}/rotate-secret, endpointId Idempotency-Key projectId"
  })
  void aRequiredKeyKeepsItsPlaceAmongTheParameters(String path, String names) {
    Answer route =
        document
            .object("paths")
            .object("/projects/{projectId}/webhook-endpoints" + path)
            .object("post");

    assertThat(route.list("parameters"))
        .extracting(one -> one.text("name"))
        .containsExactly(names.split(" ", -1));
  }

  @Test
  void healthAndTheDocumentGiveTheBuildsVersion() {
    String version = System.getProperty("postrider.version");

    assertThat(rig.anyone.get("/health").text("version")).isEqualTo(version);
    assertThat(document.object("info").text("version")).isEqualTo(version);
  }
}

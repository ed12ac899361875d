package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import postrider.local.client.Answer;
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
        .doesNotContain("Audit", "Caller")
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
    assertThat(required("NewEndpoint")).containsExactly("name", "url");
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
    rig.fanOut();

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

  @Test
  void creatingAnEndpointNeedsAnIdempotencyKey() {
    Answer create =
        document.object("paths").object("/projects/{projectId}/webhook-endpoints").object("post");

    assertThat(create.list("parameters"))
        .filteredOn(parameter -> parameter.text("name").equals("Idempotency-Key"))
        .extracting(parameter -> parameter.text("required"))
        .containsExactly("true");
  }

  @Test
  void healthAndTheDocumentGiveTheBuildsVersion() {
    String version = System.getProperty("postrider.version");

    assertThat(rig.anyone.get("/health").text("version")).isEqualTo(version);
    assertThat(document.object("info").text("version")).isEqualTo(version);
  }
}

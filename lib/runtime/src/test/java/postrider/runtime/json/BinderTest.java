package postrider.runtime.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.Size;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.core.Refusal;
import postrider.core.id.EventId;
import postrider.core.json.Json;
import postrider.core.project.Role;

class BinderTest {
  record Owner(@Size(min = 1, max = 3) String name) {}

  record Changes(Optional<String> title) {}

  record Body(
      EventId id,
      boolean urgent,
      @Min(1) @Max(9) Optional<Integer> count,
      @Nullable Instant at,
      @Size(max = 2) Optional<List<Role>> roles,
      Optional<Owner> owner,
      Optional<List<Owner>> others,
      Optional<Map<String, String>> tags,
      Optional<Json.RawObject> data,
      @JsonUnwrapped Changes changes) {}

  record Patch(PatchField<String> note) {}

  private static Fields fields(String more) {
    return Fields.of(("{'id':'a'" + more + "}").replace('\'', '"'));
  }

  @Test
  void everyKindOfComponentIsRead() {
    Body body =
        fields(
                ",'urgent':true,'count':9,'at':'2027-01-01T01:00:00+01:00','roles':['Viewer'],'owner':{'name':'b'},'others':[{'name':'c'}],'tags':{'k':'v'},'data':{ 'n':10.50},'title':'d'")
            .as(Body.class);

    assertThat(body)
        .isEqualTo(
            new Body(
                new EventId("a"),
                true,
                Optional.of(9),
                Instant.parse("2027-01-01T00:00:00Z"),
                Optional.of(List.of(Role.VIEWER)),
                Optional.of(new Owner("b")),
                Optional.of(List.of(new Owner("c"))),
                Optional.of(Map.of("k", "v")),
                Optional.of(new Json.RawObject("{ \"n\":10.50}")),
                new Changes(Optional.of("d"))));
  }

  @Test
  void aPatchTellsAnAbsentFieldFromNull() {
    assertThat(fields("").partAs(Patch.class).note().apply("now", "default")).isEqualTo("now");
    assertThat(fields(",'note':null").partAs(Patch.class).note().apply("now", "default"))
        .isEqualTo("default");
  }

  @Test
  void aPartIgnoresUnknownFieldsAtEveryDepth() {
    assertThat(fields(",'x':1,'owner':{'name':'b','x':1}").partAs(Body.class).owner())
        .contains(new Owner("b"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        ",'urgent':'true' | urgent | must be true or false",
        ",'count':'1' | count | must be an integer from 1 to 9",
        ",'count':1.0 | count | must be an integer from 1 to 9",
        ",'count':10 | count | must be an integer from 1 to 9",
        ",'at':'2027-01-01T00:00:00' | at | has no offset",
        ",'roles':['boss'] | roles | must be one of editor, viewer",
        ",'roles':['viewer','viewer','viewer'] | roles | must be a list of at most 2",
        ",'owner':{} | owner.name | is required",
        ",'owner':{'name':'long'} | owner.name | must have 1 to 3 characters",
        ",'tags':{'k':1} | tags.k | must be a string",
        ",'data':[] | data | must be a JSON object",
        ",'title':1 | title | must be a string"
      })
  void aRefusalNamesItsField(String more, String field, String rule) {
    assertThatThrownBy(() -> fields(more).as(Body.class))
        .isInstanceOfSatisfying(
            Refusal.class, refusal -> assertThat(refusal.fieldName()).contains(field))
        .hasMessageStartingWith("'" + field + "' " + rule);
  }

  @Test
  void anUnknownFieldIsRefusedWithTheListOfKnownOnes() {
    assertThatThrownBy(() -> fields(",'nte':1").as(Body.class))
        .hasMessage(
            "Unknown field 'nte'. The fields are: id, urgent, count, at, roles, owner, others, tags, data, title.");
  }

  record Login(PatchField<String> password) {}

  @Test
  void aPatchFieldsValueIsNeverPrinted() {
    Login login = Fields.of("{\"password\":\"hunter2\"}").as(Login.class);

    assertThat(login.password().value()).contains("hunter2");
    assertThat(login.toString()).doesNotContain("hunter2");
  }
}

package postrider.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.core.Refusal;

/** An unbounded check would never finish these tests, or would run out of memory. */
class SchemaTest {
  private static Schema schema(String json) {
    return Schema.checked(json.replace('\'', '"'));
  }

  private static String refusalOf(Runnable work) {
    Refusal refusal = catchThrowableOfType(Refusal.class, work::run);
    return refusal == null ? "" : refusal.code() + " " + refusal.detail();
  }

  private static String refusalOfData(String schema, String data) {
    Schema valid = schema(schema);
    return refusalOf(() -> valid.check("data", data.replace('\'', '"')));
  }

  /** Each level refers to the next twice, so the last is reached in 2^levels ways. */
  private static String doubling(String keyword, int levels, String last) {
    return "'$defs':{"
        + IntStream.range(0, levels)
            .mapToObj(
                i ->
                    "'d%d':{'%s':[{'$ref':'#/$defs/d%d'},{'$ref':'#/$defs/d%3$d'}]},"
                        .formatted(i, keyword, i + 1))
            .collect(Collectors.joining())
        + "'d"
        + levels
        + "':"
        + last
        + "}";
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
"""
{'properties':{'a':{'items':{'maximum':1}}}} | {'a':[1,2]} | 'data/a/1' breaks
{'properties':{'a':{'multipleOf':0.01}}} | {'a':19.99} |
{'properties':{'a':{'format':'email'}}} | {'a':'no'} |
{'properties':{'a':{'pattern':'^[\\\\u00e0-\\\\u00ff]\\\\d{2}$'}}} | {'a':'é12'} |
{'properties':{'a':{'pattern':'^a$'}}} | {'a':'a\\n'} | 'data/a' breaks
{'properties':{'$ref':{'const':{'$ref':'http://x'}}}} | {} |
{'allOf':[{'properties':{'a':true}}],'unevaluatedProperties':false} | {'a':1} |
{'allOf':[{'properties':{'a':true}}],'unevaluatedProperties':false} | {'b':1} | 'b'
{'properties':{'a':{'oneOf':[{'type':'string'},{'type':'null'}]}}} | {'a':null} |
{'$schema':'https://json-schema.org/draft-07/schema','properties':{'a':{'items':[{'type':'null'}]}}} | {'a':[1]} | 'data/a/0' breaks
{'$schema':'http://json-schema.org/draft-04/schema#','required':['a']} | {} | 'a'
{'$id':'https://example.test/s','properties':{'a':{'$ref':'#/$defs/b'}},'$defs':{'b':false}} | {'a':1} | 'data/a' breaks
{'properties':{'a':{'multipleOf':3}}} | {'a':1e999999999} | too long to check
""")
  void dataIsValidatedAsTheStandardSays(String schema, String data, String cause) {
    assertThat(refusalOfData(schema, data))
        .matches(cause == null ? "" : ".*" + Pattern.quote(cause) + ".*");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
"""
{'type':'text'} | 'schema/type' is no valid JSON Schema
{'items':{'$ref':'https://example.test/s'}} | 'schema/items' has the '$ref'
{'$ref':'file:///etc/passwd'} | Nothing is fetched
{'$ref':'#/x','x':{'$ref':'classpath:application.properties'}} | Nothing is fetched
{'$ref':'#/$defs/absent'} | no place in this schema
{'$dynamicRef':'https://example.test/s'} | Nothing is fetched
{'$schema':'https://example.test/dialect'} | '$schema'
{'items':{'$id':'https://example.test/s'}} | '$id'
{'$ref':'#'} | too many steps
{'items':{'pattern':'(?=a)'}} | lookaround
          {'items':{'pattern':'(?i)^[ -\\\\uFFFF]+$'}} | the flag i
          {'pattern':'(?:a?){1000}(?:a?){1000}(?:a?){1000}'} | repeat too much
{'patternProperties':{'((a{1000}){1000}){1000}':true}} | repeat too much
{'pattern':'(([)(]{1,999}x){999,}y){999}'} | repeat too much
""")
  void aSchemaThatCannotBeUsedIsRefusedByItsCause(String schema, String cause) {
    assertThat(refusalOf(() -> schema(schema))).contains(cause);
  }

  @ParameterizedTest
  @ValueSource(strings = {"allOf", "anyOf", "oneOf"})
  void exponentialReferencesExhaustTheBudget(String keyword) {
    String last = keyword.equals("allOf") ? "true" : "{'required':['a','b','c']}";
    assertThat(
            refusalOfData(
                "{'properties':{'a':{'$ref':'#/$defs/d0'}}," + doubling(keyword, 60, last) + "}",
                "{'a':{}}"))
        .startsWith("schema_too_costly");
  }

  @Test
  void aPatternThatWouldBacktrackForEverGivesItsAnswer() {
    assertThat(
            refusalOfData(
                "{'additionalProperties':{'pattern':'^(a+)+$'}}",
                "{'a':'" + "a".repeat(200_000) + "!'}"))
        .startsWith("schema_violation");
  }

  @Test
  void aLongNameAboveManySubschemasIsRefused() {
    assertThat(
            refusalOf(
                () ->
                    schema(
                        "{'properties':{'"
                            + "x".repeat(32_000)
                            + "€':{'allOf':["
                            + "{},".repeat(10_000)
                            + "{}]}}}")))
        .contains("too long a name");
  }

  @Test
  void theLongestRepetitionsStillMatch() {
    assertThat(
            refusalOfData(
                "{'additionalProperties':{'pattern':'^(a?){999}[a-z]{1,1000}$'}}", "{'a':'b'}"))
        .isEmpty();
  }

  @Test
  void expensiveKeywordsAreChargedEachTimeTheyAreReached() {
    String list =
        IntStream.range(0, 30_000)
            .mapToObj(Integer::toString)
            .collect(Collectors.joining(",", "[", "]"));
    Map.of(
            "{'uniqueItems':true}",
            list,
            "{'pattern':'(a|b){500}c|$'}",
            "'" + "a".repeat(200_000) + "'",
            "{'unevaluatedItems':true,'items':true}",
            list)
        .forEach(
            (last, value) ->
                assertThat(
                        refusalOfData(
                            "{'properties':{'a':{'$ref':'#/$defs/d0'}},"
                                + doubling("allOf", 12, last)
                                + "}",
                            "{'a':" + value + "}"))
                    .as(last)
                    .startsWith("schema_too_costly"));
  }

  @Test
  void aLargeOrDeepEventWithAnOrdinarySchemaPasses() {
    String item = "{'sku':'AB-1234','count':2,'price':10.50}";
    assertThat(
            refusalOfData(
                "{'properties':{'lines':{'items':{'$ref':'#/$defs/line'}}},'$defs':{'line':{'type':'object','required':['sku'],'additionalProperties':false,'properties':{'sku':{'type':'string','pattern':'^[A-Z]+-[0-9]{4}$'},'count':{'type':'integer','minimum':1},'price':{'type':'number'}}}}}",
                "{'lines':[" + (item + ",").repeat(6000) + item + "]}"))
        .isEmpty();
    assertThat(
            refusalOfData(
                "{'properties':{'a':{'$ref':'#'}}}", "{'a':".repeat(198) + "{}" + "}".repeat(198)))
        .isEmpty();
  }
}

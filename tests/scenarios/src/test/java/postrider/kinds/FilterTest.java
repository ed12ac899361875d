package postrider.kinds;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import postrider.api.Calls;
import postrider.core.content.Filter;
import postrider.runtime.json.Trees;
import software.amazon.event.ruler.Machine;

/** EventBridge's own matcher is the reference, on events that are small enough for it. */
class FilterTest {
  private static final List<String> VALUES =
      List.of(
          "'paid'",
          "'Paid'",
          "'unpaid'",
          "''",
          "'a*b'",
          "'10.0.0.7'",
          "'2001:db8::1'",
          "'5'",
          "5",
          "5.0",
          "-1.5",
          "1e2",
          "true",
          "false",
          "null");
  private static final List<String> OPERATORS =
      List.of(
          "{'prefix':'pa'}",
          "{'prefix':{'equals-ignore-case':'PA'}}",
          "{'suffix':'aid'}",
          "{'suffix':{'equals-ignore-case':'PAID'}}",
          "{'equals-ignore-case':'PAID'}",
          "{'wildcard':'*a*d'}",
          "{'wildcard':'a\\\\*b'}",
          "{'wildcard':'paid*id'}",
          "{'wildcard':'*'}",
          "{'numeric':['>',0,'<=',5]}",
          "{'numeric':['=',100]}",
          "{'numeric':['<',0]}",
          "{'exists':true}",
          "{'cidr':'10.0.0.0/24'}",
          "{'cidr':'2001:db8::/32'}",
          "{'cidr':'10.0.1.0/24'}",
          "{'anything-but':'paid'}",
          "{'anything-but':['paid','Paid']}",
          "{'anything-but':[5,100]}",
          "{'anything-but':{'prefix':'pa'}}",
          "{'anything-but':{'suffix':['aid','b']}}",
          "{'anything-but':{'equals-ignore-case':'paid'}}",
          "{'anything-but':{'wildcard':'*aid'}}");

  final Random random = new Random(17);

  @Test
  void eachChoiceMatchesWhatItMatchesInEventBridge() throws Exception {
    for (String choice :
        Stream.of(VALUES, OPERATORS, List.of("{'exists':false}")).flatMap(List::stream).toList()) {
      for (String value :
          Stream.concat(VALUES.stream(), Stream.of("[]", "{}", "{'b':5}", "[['paid'],5]"))
              .toList()) {
        assertAgrees("{'data':{'a':[" + choice + "]}}", "{'data':{'a':" + value + "}}");
      }
    }
  }

  @Test
  void nestingListsAndAlternativesMatchAsInEventBridge() throws Exception {
    int matches = 0;
    for (int i = 0; i < 3000; i++) {
      String inner = "{'a':" + choices() + ",'b':" + choices() + "}";
      String pattern =
          pick(
              List.of(
                  "{'data':" + inner + "}",
                  "{'data':{'c':" + inner + "}}",
                  "{'data.c.a':" + choices() + "}",
                  "{'data':{'$or':[" + inner + ",{'c':{'a':" + choices() + "}}]}}",
                  "{'data':{'c':{'d':[{'exists':false}]},'a':" + choices() + "}}"));
      matches +=
          assertAgrees(
                  pattern,
                  "{'data':{'a':"
                      + value()
                      + ",'b':"
                      + value()
                      + ",'c':"
                      + pick(List.of(object(), "[" + object() + "," + object() + "]", value()))
                      + "}}")
              ? 1
              : 0;
    }
    assertThat(matches).isBetween(300, 2700);
  }

  @Test
  void numbersAreComparedExactlyAndNoValueIsTooLarge() {
    String pattern = "{'data':{'a':[{'numeric':['>',7615917337495251230]}]}}";
    assertThat(
            matches(
                pattern,
                "{'data':{'"
                    + "k".repeat(60_000)
                    + "':"
                    + "1".repeat(5000)
                    + ",'a':7615917337495251231}}"))
        .isTrue();
    assertThat(
            matches(
                pattern,
                "{'data':{'a':[7615917337495251230,1e99999999999," + "9".repeat(5000) + "]}}"))
        .isFalse();
  }

  @Test
  void listsAreNotMultipliedWithEachOther() {
    String ones = "[" + "{'x':2},".repeat(9000) + "{'x':1}]";
    var filter =
        new Filter(
            Trees.of(Calls.json("{'data':{'a':{'x':[1]},'b':{'x':[1]},'c':{'x':[1]},'d':[2]}}")));
    assertThat(
            filter
                .matchesWithin(
                    Trees.of(
                        Calls.json("{'data':{'a':%s,'b':%1$s,'c':%1$s,'d':1}}".formatted(ones))),
                    Long.MAX_VALUE)
                .orElseThrow())
        .isFalse();
    assertThat(filter.steps()).isBetween(27_000L, 10 * 27_000L);
  }

  private static boolean assertAgrees(String pattern, String event) throws Exception {
    var reference = new Machine();
    reference.addRule("rule", Calls.json(pattern));
    boolean expected = !reference.rulesForJSONEvent(Calls.json(event)).isEmpty();
    assertThat(matches(pattern, event)).as("%s on %s", pattern, event).isEqualTo(expected);
    return expected;
  }

  private static boolean matches(String pattern, String event) {
    return new Filter(Trees.of(Calls.json(pattern)))
        .matchesWithin(Trees.of(Calls.json(event)), Long.MAX_VALUE)
        .orElseThrow();
  }

  private String choices() {
    return "[" + pick(VALUES) + "," + pick(OPERATORS) + "]";
  }

  private String value() {
    return random.nextBoolean() ? pick(VALUES) : "[" + pick(VALUES) + "," + pick(VALUES) + "]";
  }

  private String object() {
    return "{'a':" + value() + ",'b':" + value() + "}";
  }

  private String pick(List<String> among) {
    return among.get(random.nextInt(among.size()));
  }
}

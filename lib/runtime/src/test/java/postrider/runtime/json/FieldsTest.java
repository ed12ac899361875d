package postrider.runtime.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.core.Refusal;
import postrider.core.Text;

class FieldsTest {
  private static final int HUGE = 4 << 20;

  @Provide
  Arbitrary<String> objects() {
    return Arbitraries.longs().map(seed -> object(new Random(seed), 4));
  }

  @Property(seed = "1", tries = 300)
  void dataIsKeptByteForByte(
      @ForAll("objects") String data,
      @ForAll @IntRange(max = 40_000) int padding,
      @ForAll boolean bom) {
    String body =
        (bom ? "\uFEFF" : "")
            + "{\"x\":\""
            + "é".repeat(padding)
            + "\",\r\n\"data\" : "
            + data
            + " ,\"y\":{}}\n";
    assertThat(Fields.of(body.getBytes(UTF_8)).rawObject("data")).isEqualTo(data);
  }

  @Property(seed = "1", tries = 2000)
  void damagedBytesGiveAnObjectOrARefusal(@ForAll("objects") String data, @ForAll long seed) {
    var random = new Random(seed);
    byte[] body = ("{\"data\":" + data + "}").getBytes(UTF_8);
    body[random.nextInt(body.length)] = (byte) random.nextInt();
    try {
      assertThat(Fields.of(body).rawObject("data")).startsWith("{").endsWith("}");
    } catch (Refusal refusal) {
      assertThat(refusal.kind()).isEqualTo(Refusal.Kind.INVALID);
      assertThat(Text.isUnicode(refusal.detail())).as(refusal.detail()).isTrue();
    }
  }

  @Test
  void aStrayEmojiIsNotQuotedByHalves() {
    assertThatThrownBy(() -> Fields.of("{\"a\":😀}"))
        .isInstanceOfSatisfying(
            Refusal.class, refusal -> assertThat(Text.isUnicode(refusal.detail())).isTrue());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "''|empty",
        "[]|JSON object",
        "{}{}|one object",
        "{\"a\":1,\"a\":1}|repeated",
        "{\"a\":1,}|line 1",
        "{\"a\":|line 1",
        "{\"a\":{\"b\":\"\\x\"}}|line 1",
        "{\"a\":NaN}|NaN"
      })
  void malformedJsonIsRefusedWithItsCause(String body, String cause) {
    assertInvalid(cause, () -> Fields.of(body));
  }

  @Test
  void nestingStopsAt200Levels() {
    String data = "{\"a\":" + "[".repeat(198) + "]".repeat(198) + "}";
    assertThat(Fields.of("{\"data\":" + data + "}").rawObject("data")).isEqualTo(data);
    assertInvalid("200 levels", () -> Fields.of("{\"data\":{\"b\":" + data + "}}"));
  }

  @Test
  void aListThatIsTooDeepIsRefusedWhenItIsRead() {
    Fields body = Fields.of("{\"a\":" + "[".repeat(200) + "]".repeat(200) + "}");
    assertInvalid("200 levels", () -> body.texts("a", 1));
    assertInvalid("200 levels", () -> body.rawObject("a"));
  }

  @Test
  void bracketsInAStringDoNotCountAsNesting() {
    String text = "\\\\\\\"" + "[".repeat(300);
    assertThat(Fields.of("{\"a\":\"" + text + "\"}").text("a")).hasSize(302);
  }

  @Test
  void brokenJsonNearTheLimitFailsItsOwnItem() {
    String item = "{\"a\":" + "[".repeat(198) + "oops" + "]".repeat(198) + "}";
    var items = Fields.of("{\"list\":[" + item + ",{\"a\":\"b\"}]}").objects("list", 2);
    assertInvalid("oops", () -> items.get(0).get().names());
    assertThat(items.get(1).get().text("a")).isEqualTo("b");
  }

  @Test
  void theLargestBodiesAreRefusedInFewWords() {
    String digits = "9".repeat(HUGE);
    assertInvalid("200 levels", () -> Fields.of("{\"a\":" + "[".repeat(HUGE)));
    assertInvalid("'a'", () -> Fields.of("{\"a\":" + digits + "}").integer("a", 1, 9));
    assertInvalid("Unknown field", () -> Fields.of("{\"" + digits + "\":1}").only("a"));
    assertInvalid("not valid JSON", () -> Fields.of("{\"a\":" + "x".repeat(HUGE)));
    assertInvalid(
        "'a'", () -> Fields.of("{\"a\":\"2026-09-26T12:00:00." + digits + "\"}").time("a"));
  }

  private static String object(Random random, int depth) {
    return "{"
        + String.join(
            ",",
            Stream.generate(
                    () ->
                        spaced(random, "\"k" + random.nextInt(2) + "\"")
                            + ":"
                            + value(random, depth - 1))
                .limit(random.nextInt(4))
                .toList())
        + spaced(random, "")
        + "}";
  }

  private static String value(Random random, int depth) {
    return spaced(
        random,
        switch (depth <= 0 ? 0 : random.nextInt(3)) {
          case 1 -> object(random, depth);
          case 2 -> "[" + value(random, depth - 1) + "," + value(random, depth - 1) + "]";
          default ->
              pick(
                  random,
                  "10.50",
                  "-0",
                  "1E+400",
                  "7615917337495251231999",
                  "null",
                  "true",
                  "\"}\\\"\\\\\"",
                  "\"請求書 😀\"",
                  "\"\\ud800\\/\"");
        });
  }

  private static String spaced(Random random, String text) {
    return pick(random, "", " ", "\r\n") + text + pick(random, "", "\t", "\n");
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static void assertInvalid(String cause, Runnable call) {
    Refusal refusal = catchThrowableOfType(Refusal.class, call::run);
    assertThat(refusal.kind()).isEqualTo(Refusal.Kind.INVALID);
    assertThat(refusal.detail()).contains(cause).hasSizeLessThan(600);
  }
}

package postrider.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.runtime.json.Fields;
import postrider.runtime.settings.Variables;
import postrider.testing.Rig;
import postrider.testing.Soon;
import postrider.testing.Tenant;

/** {@code publish} accounts for every value of its input, however the file is laid out. */
class PublishInputTest {
  static final String A = "{\"total\": 10.50, \"total\":\"請求書 ]}\\\"\"}";
  static final String B = "{\r\n\"items\": [\r\n{},\r\n{}\r\n]\r\n}";

  @AutoClose static final Rig rig = Rig.start();
  final Tenant tenant = rig.tenant();
  final ByteArrayOutputStream out = new ByteArrayOutputStream();
  final ByteArrayOutputStream err = new ByteArrayOutputStream();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "%s\n%s\n",
        "%s\r%s\r",
        "\uFEFF\r\n%s\r\n\r\n\uFEFF%s",
        "%s%s",
        "  %s,\n  %s,\n",
        "[%s,%s]",
        "\uFEFF[\r\n\t%s,\r\n\t%s\r\n]\r\n",
        "[%s]\n[]\n[%s]"
      })
  void everyLayoutGivesTheSameEventsWithTheirDataUnchanged(String layout) {
    String event = "{\"type\":\"a\",\"data\":%s}";

    assertThat(publish(layout.formatted(A, B), "--type", "a")).isZero();
    assertThat(publish(layout.formatted(event.formatted(A), event.formatted(B)))).isZero();

    assertThat(publishedData()).containsExactly(A, B, A, B);
  }

  static Stream<Arguments> badValues() {
    return Stream.of(
        arguments("{broken\n", "Line 1: The body is not valid JSON at line 1, column 2"),
        arguments("{\"a\":\"cut", "Line 1: The body is not valid JSON"),
        arguments("{\"a\":", "Line 1: The body is not valid JSON"),
        arguments("{\"a\":[{\"b\":1},", "Line 1: The body is not valid JSON"),
        arguments("Exported on Monday {\"a\":1}", "Line 1: The body is not valid JSON"),
        arguments("\r\uFEFF\n42", "Line 3: 'data' must be a JSON object"),
        arguments("42", "Line 1: 'data' must be a JSON object"),
        arguments(
            "\n{\n  \"a\" [\n    {\"inner\":1}\n  ]\n}",
            "Lines 2-6: The body is not valid JSON at line 3, column 7"),
        arguments("{\n  \"a\": [\n    {\"inner\":1}", "Lines 1-3: The body is not valid JSON"),
        arguments(deep(200), "Line 1: The body is nested more than 200 levels"),
        arguments("{\"a\":" + "[".repeat(1_000_000), "Line 1: The event is too large"));
  }

  @ParameterizedTest(name = "{index}: {1}")
  @MethodSource("badValues")
  void aBadValueIsNamedAndTakesNoOtherWithIt(String bad, String message) {
    assertThat(publish(bad + "\n" + A + "\n" + deep(199) + "\n" + B, "--type", "a")).isEqualTo(1);

    assertThat(err.toString(UTF_8))
        .startsWith(message)
        .endsWith("Published 3; refused 1.\n")
        .hasLineCount(2);
    assertThat(publishedData()).containsExactly(A, deep(199), B);
  }

  static Stream<Arguments> valuesWithUnindentedParts() {
    String part = "{\"note\":\"" + "x".repeat(5000) + "\"}";
    return Stream.of(
        arguments(
            "{\"lines\":[\n" + (part + ",\n").repeat(120) + part + "\n]}",
            "Lines 1-123: The event is too large"),
        arguments("{\"lines\":[\n{},\n{}\n{},\n{}\n]}", "Lines 1-6: The body is not valid JSON"),
        arguments("{\"lines\":[\n{}\n{},\n{},\n{}\n]}", "Lines 1-6: The body is not valid JSON"),
        arguments(
            "{\"a\":[\n".repeat(150) + "{}" + "\n]}".repeat(150),
            "Lines 1-301: The body is nested"));
  }

  @ParameterizedTest(name = "{index}: {1}")
  @MethodSource("valuesWithUnindentedParts")
  void noPartOfARefusedValueIsPublished(String bad, String message) {
    assertThat(publish(bad + "\n" + A, "--type", "a")).isEqualTo(1);

    assertThat(err.toString(UTF_8)).startsWith(message).endsWith("Published 1; refused 1.\n");
    assertThat(publishedData()).containsExactly(A);
  }

  @Test
  void noPartOfAValueThatWasCutOffIsPublished() {
    assertThat(publish("{\"lines\":[\n{},\n{}", "--type", "a")).isEqualTo(1);

    assertThat(err.toString(UTF_8)).startsWith("Lines 1-3: ").endsWith("Published 0; refused 1.\n");
  }

  @Test
  void anElementThatTakesTheRestOfItsArrayWithItSaysSo() {
    assertThat(publish("[{},{\"a\":{\"b\":1},{},{}]", "--type", "a")).isEqualTo(1);

    assertThat(err.toString(UTF_8)).contains("took the rest with it", "Published 1; refused 1.");
  }

  @Test
  void elementsOnOneLineAreToldApartByNumber() {
    assertThat(publish("[{},{oops},null,{}]", "--type", "a", "--json")).isEqualTo(1);

    assertThat(err.toString(UTF_8))
        .contains(
            "Line 1, event 2: The body is not valid JSON at line 1, column 6",
            "Line 1, event 3: 'data' is required",
            "Published 2; refused 2.");
    assertThat(out.toString(UTF_8).lines().map(Fields::of).filter(result -> result.has("id")))
        .map(result -> result.integer("number", 1, 4).orElseThrow())
        .containsExactly(1L, 4L);
  }

  @Test
  void anArrayThatWasCutOffIsNoSuccess() {
    assertThat(publish("[" + A + ",", "--type", "a")).isEqualTo(1);

    assertThat(err.toString(UTF_8)).contains("ends inside an array", "Published 1.");
  }

  @Test
  void aLineInAnotherEncodingIsRefusedAlone() {
    var input = new ByteArrayInputStream("{\"a\":\"é\"}\n{}".getBytes(ISO_8859_1));

    assertThat(publish(input, out, "--type", "a")).isEqualTo(1);

    assertThat(err.toString(UTF_8)).startsWith("Line 1: The body is not valid UTF-8");
    assertThat(publishedData()).containsExactly("{}");
  }

  @Test
  void anEventFromAPipeIsPublishedBeforeTheNextArrives(@TempDir Path folder) throws Exception {
    String pipe = folder.resolve("pipe").toString();
    assertThat(new ProcessBuilder("mkfifo", pipe).start().waitFor()).isZero();
    var exitCode = CompletableFuture.supplyAsync(() -> publish("", "--type", "a", pipe));

    try (OutputStream writer = Files.newOutputStream(Path.of(pipe))) {
      writer.write((A + "\r\n{\"half\":").getBytes(UTF_8));
      Soon.holds(() -> publishedData().equals(List.of(A)));
      writer.write("1}".getBytes(UTF_8));
    }

    assertThat(exitCode.get()).isZero();
    assertThat(publishedData()).containsExactly(A, "{\"half\":1}");
  }

  @Test
  void whenTheIdsCannotBeWrittenItSaysHowFarItGot() throws Exception {
    OutputStream closed = OutputStream.nullOutputStream();
    closed.close();
    var input = new ByteArrayInputStream("{}\n".repeat(101).getBytes(UTF_8));

    assertThat(publish(input, closed, "--type", "a")).isEqualTo(1);

    assertThat(err.toString(UTF_8))
        .startsWith("Line 100: nothing after this was sent. Cannot write the output");
    assertThat(tenant.all("/events?limit=100")).hasSize(100);
  }

  private static String deep(int levels) {
    return "{\"a\":" + "[".repeat(levels - 1) + "]".repeat(levels - 1) + "}";
  }

  private List<String> publishedData() {
    return out.toString(UTF_8)
        .lines()
        .map(id -> Fields.of(tenant.get("/events/" + id).body()).rawObject("data"))
        .toList();
  }

  private int publish(String input, String... options) {
    return publish(new ByteArrayInputStream(input.getBytes(UTF_8)), out, options);
  }

  private int publish(InputStream input, OutputStream output, String... options) {
    var environment =
        Map.of(
            "POSTRIDER_URL", rig.admin.url().toString(),
            "POSTRIDER_KEY", rig.storage.adminKey(),
            "POSTRIDER_PROJECT", tenant.id());
    return Main.run(
        new Terminal(new Variables(environment), input, output, err),
        Stream.concat(Stream.of("publish"), Stream.of(options)).toArray(String[]::new));
  }
}

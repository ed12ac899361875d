package postrider.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import postrider.core.event.Envelope;
import postrider.core.id.EventId;
import postrider.runtime.json.Fields;
import postrider.service.publishing.PublishBody;

/**
 * A body is read as Gson reads it, its data is kept, and it is read the same way inside a batch.
 */
public final class PublishTarget {
  public static final List<String> SEEDS =
      List.of(
          "{\"type\":\"invoice.paid\",\"data\":{\"n\":10.50,\"n\":-1E+400,\"s\":\"請😀\\\"}\\u00e9\"}}",
          "\uFEFF{\r\n\"id\":\"a:1\",\"type\":\"a\",\"version\":2,\"data\":{\"a\":[true,null]}}\n",
          "{\"type\":\"a\",\"occurredAt\":\"2026-09-26T12:00:00.5+02:00\",\"data\":{}}",
          "{\"type\":\"a\",\"resource\":{\"type\":\"t\\n\",\"id\":\"\\ud83d\\ude00\"},\"data\":{}}",
          "{\"type\":\"a\",\"data\":{\"a\":\1\1\1\"]\"\2\2\2}}",
          "{\"type\":\"a\",\"data\":{\"a\":\1\1\1{}\2\2\2}}",
          "{\"type\":\"a\",\"data\":{},\"id\":\1\1\1\1\2\2\2\2}");

  private static final Instant NOW = Instant.parse("2026-09-26T12:00:00Z");

  private PublishTarget() {}

  public static void fuzzerTestOneInput(byte[] input) {
    byte[] body = GsonReference.deepened(input);
    String text = new String(body, UTF_8).replaceFirst("^\uFEFF", "");
    ParseResult<Envelope> single = publish(() -> Fields.of(body));
    Optional<JsonElement> reference =
        GsonReference.read(body, 200).filter(JsonElement::isJsonObject);

    if (single.isAccepted()) {
      Envelope envelope = single.value();
      assertThat(reference).as("Gson takes it too").isPresent();
      assertThat(text).contains(envelope.data());
      assertThat(data(GsonReference.read(envelope.bytes(), 200))).isEqualTo(data(reference));
      assertThat(publish(() -> Fields.of(envelope.bytes()))).isEqualTo(single);
    } else if (reference.isPresent() && single.refusal().startsWith("invalid_json")) {
      assertThat(single.refusal()).endsWith("is repeated.");
    }

    if (GsonReference.read(body, Integer.MAX_VALUE).isPresent()) {
      List<Supplier<Fields>> batch =
          Fields.of("{\"events\":[" + text + ",{}]}").objects("events", 2);
      assertThat(batch).hasSize(2);
      assertThat(publish(batch.get(0))).isEqualTo(single);
    }
  }

  private static String data(Optional<JsonElement> event) {
    return event.orElseThrow().getAsJsonObject().get("data").toString();
  }

  private static ParseResult<Envelope> publish(Supplier<Fields> body) {
    return ParseResult.of(
        () -> PublishBody.read(body.get(), () -> new EventId("default"), NOW, NOW).envelope());
  }
}

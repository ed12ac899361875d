package postrider.verifiers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.micronaut.json.JsonMapper;
import io.micronaut.json.tree.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import postrider.core.endpoint.Options;
import postrider.core.id.EventId;
import postrider.core.json.Json;
import postrider.core.signing.Scheme;
import postrider.core.signing.SigningSecret;
import postrider.dev.Home;
import postrider.store.endpoint.EndpointCodec;
import postrider.verifier.Verifier;

/** One file of vectors keeps the signer and the four verifiers in agreement. */
class VectorsTest {
  /** A case, which is its group's base with some fields replaced. */
  record Vector(JsonNode base, JsonNode changes) {
    JsonNode get(String field) {
      return changes.get(field) == null ? base.get(field) : changes.get(field);
    }

    String text(String field) {
      return get(field).isNull() ? null : get(field).getStringValue();
    }

    <T> T seconds(String field, LongFunction<T> as) {
      return get(field).isNull() ? null : as.apply(get(field).getLongValue());
    }

    Map<String, List<String>> headers() {
      var headers = new HashMap<String, List<String>>();
      for (JsonNode pair : get("headers").values()) {
        headers
            .computeIfAbsent(pair.get(0).getStringValue(), name -> new ArrayList<>())
            .add(pair.get(1).getStringValue());
      }
      return headers;
    }

    @Override
    public String toString() {
      return text("scheme") + ", " + text("name");
    }
  }

  static Stream<Vector> vectors() throws IOException {
    byte[] file = Files.readAllBytes(Home.file("receivers/vectors.json"));
    return items(JsonMapper.createDefault().readValue(file, JsonNode.class))
        .flatMap(group -> items(group.get("cases")).map(c -> new Vector(group.get("base"), c)));
  }

  static Stream<Vector> accepted() throws IOException {
    return vectors().filter(vector -> vector.text("expect").equals("accepted"));
  }

  private static Stream<JsonNode> items(JsonNode list) {
    return StreamSupport.stream(list.values().spliterator(), false);
  }

  @ParameterizedTest
  @MethodSource("accepted")
  void whatIsAcceptedIsWhatTheSignerSends(Vector vector) {
    Json options = EndpointCodec.json(Options.NONE).put("signatureScheme", vector.text("scheme"));
    Matcher form = Pattern.compile("(.+?): (.*)<(.+)>").matcher(vector.text("headerPrefix"));
    if (form.matches()) {
      options
          .put("signatureHeader", form.group(1))
          .put("signaturePrefix", form.group(2))
          .put("signatureEncoding", form.group(3));
    }
    Map<String, String> signed =
        EndpointCodec.options(options.toString())
            .signer()
            .sign(
                items(vector.get("signedWith"))
                    .map(secret -> new SigningSecret(secret.getStringValue()))
                    .toList(),
                vector.text("headerPrefix"),
                new EventId(vector.text("eventId")),
                vector.seconds("signedAt", Instant::ofEpochSecond),
                vector.text("body").getBytes(UTF_8));

    var headers = new TreeMap<String, List<String>>(String.CASE_INSENSITIVE_ORDER);
    headers.putAll(vector.headers());
    assertThat(signed)
        .isNotEmpty()
        .allSatisfy((name, value) -> assertThat(headers.get(name)).containsExactly(value));
  }

  @Test
  void everySchemeHasAcceptedVectors() throws IOException {
    assertThat(accepted().map(v -> Scheme.valueOf(v.text("scheme").toUpperCase(Locale.ROOT))))
        .contains(Scheme.values());
  }

  @ParameterizedTest
  @MethodSource("vectors")
  void javaGivesEachVectorItsOutcome(Vector vector) {
    String outcome = "accepted";
    try {
      new Verifier(vector.text("scheme"), vector.text("secret"), vector.text("headerPrefix"))
          .verify(
              vector.text("body").getBytes(UTF_8),
              vector.headers(),
              vector.seconds("now", Instant::ofEpochSecond),
              vector.seconds("maxAge", Duration::ofSeconds),
              vector.seconds("maxSkew", Duration::ofSeconds));
    } catch (Verifier.Refused refused) {
      outcome = refused.reason();
    } catch (IllegalArgumentException misuse) {
      outcome = "misuse";
    }
    assertThat(outcome).isEqualTo(vector.text("expect"));
  }

  @Property(seed = "7", tries = 400)
  void javaAcceptsAnyBytesUnderAnyGeneratedSecret(
      @ForAll Scheme scheme, @ForAll byte[] body, @ForAll long seed) throws Verifier.Refused {
    var random = new Random(seed);
    SigningSecret secret = scheme.generate(random);
    Instant now = Instant.ofEpochSecond(random.nextInt(Integer.MAX_VALUE));
    var headers = new HashMap<String, List<String>>();
    scheme
        .signer()
        .sign(List.of(secret, scheme.generate(random)), "Acme", EventId.random(random), now, body)
        .forEach((name, value) -> headers.put(name, List.of(value)));

    new Verifier(scheme.name().toLowerCase(Locale.ROOT), secret.text(), "Acme")
        .verify(body, headers, now, Duration.ofSeconds(1), Duration.ofSeconds(1));
  }
}

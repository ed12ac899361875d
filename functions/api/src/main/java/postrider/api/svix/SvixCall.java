package postrider.api.svix;

import io.micronaut.http.HttpResponse;
import io.micronaut.http.HttpStatus;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import postrider.api.access.Access;
import postrider.api.access.Caller;
import postrider.api.http.Call;
import postrider.api.http.Query;
import postrider.api.idempotency.IdempotencyKey;
import postrider.core.Bytes;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.Times;
import postrider.core.json.Json;
import postrider.runtime.json.Fields;

/** A call to the Svix API. As in Svix, unknown fields and parameters are ignored. */
public record SvixCall(Call call) {
  <R> R body(Class<R> shape) {
    return (call.hasBody() ? call.fields() : Fields.of("{}")).partAs(shape);
  }

  /** A hash of the idempotency key, since Svix accepts any text as a key. */
  private Optional<String> key() {
    return call.header(IdempotencyKey.HEADER).filter(key -> !key.isEmpty()).map(Bytes::hash);
  }

  /** A hash of the key and the caller, so that two callers' keys never collide. */
  Optional<String> keyOf(Caller caller) {
    return key().map(key -> Bytes.hash(key + " " + caller));
  }

  /** Whatever fields a repeat has, it gets the first reply. */
  IdempotencyKey once(Access.Audited access, String route) {
    return IdempotencyKey.of(access, key(), "svix " + route, "");
  }

  /** For a call that is safe to repeat as it is, and so ignores any key. */
  static IdempotencyKey always(Access.Audited access) {
    return IdempotencyKey.of(access, Optional.empty(), "", "");
  }

  /**
   * Svix's libraries need the new secret in the reply from 2.7 on, and some earlier ones fail on
   * any body. A browser hides its library's version, and accepts either.
   */
  boolean readsRotatedSecret() {
    return call.header("User-Agent")
        .filter(agent -> agent.startsWith("svix-libs/"))
        .map(agent -> !agent.matches("svix-libs/([01]|2\\.[0-6])\\..*"))
        .orElse(call.header("Svix-Req-Id").isPresent());
  }

  /** Clients write a list with commas, or repeat its name, with or without brackets. */
  List<String> texts(String name) {
    return values(name).flatMap(value -> Stream.of(value.split(","))).toList();
  }

  Optional<String> text(String name) {
    return values(name).findFirst();
  }

  <T> Optional<T> read(String name, Function<String, T> reader) {
    try {
      return text(name).map(reader);
    } catch (Refusal refusal) {
      throw refusal.withCode("invalid_query");
    }
  }

  Optional<String> matching(String name, String pattern, String rule) {
    return read(name, text -> Text.matching(name, text, Pattern.compile(pattern), rule));
  }

  boolean flag(String name, boolean defaultValue) {
    return read(name, text -> Query.flag(name, text)).orElse(defaultValue);
  }

  Optional<Instant> time(String name) {
    return read(name, text -> Times.parse(name, text));
  }

  /** Refuses unsupported filters, since ignoring one would return items that were not asked for. */
  void refuse(String... filters) {
    for (String name : filters) {
      if (text(name).filter(value -> !value.equalsIgnoreCase("false")).isPresent()) {
        throw Refusal.invalid("invalid_query", "Postrider has no filter '" + name + "'.")
            .about(name);
      }
    }
  }

  Optional<String> host() {
    return call.header("Host");
  }

  /** Refuses an unsupported field that would change who gets what. */
  static void refuse(String name, Optional<?> value, String why) {
    if (value.isPresent()) {
      throw Refusal.invalid("Postrider has no '" + name + "': " + why + ".").about(name);
    }
  }

  static HttpResponse<String> reply(boolean created, Json body) {
    return HttpResponse.<String>status(created ? HttpStatus.CREATED : HttpStatus.OK)
        .body(body.toString());
  }

  private Stream<String> values(String name) {
    return call.pairs().stream()
        .filter(pair -> pair.getKey().equals(name) || pair.getKey().startsWith(name + "["))
        .map(Map.Entry::getValue)
        .filter(value -> !value.isEmpty());
  }
}

package postrider.cli.svix;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;
import postrider.cli.Terminal;
import postrider.client.Answer;
import postrider.client.Api;
import postrider.client.Stop;
import postrider.core.Text;
import postrider.core.json.Json;

/** Calls a server of the Svix API, and retries when it is busy. */
public record SvixServer(Api api, Terminal terminal) {
  private static final int MAX_TRIES = 10;
  private static final long MAX_WAIT_SECONDS = 60;

  void check() {
    if (field(ok(get("/app?limit=1")), "data").isEmpty()) {
      throw new Stop(api.url() + " does not answer as the Svix API does. Check the URL.");
    }
  }

  /** Empty if there is no such thing. */
  Optional<Answer> find(String path) {
    return Optional.of(get(path)).filter(answer -> answer.status() != 404).map(this::ok);
  }

  Answer get(String path) {
    return call("GET", path, "");
  }

  /** The path must already have a query string. */
  Stream<Answer> all(String path) {
    Function<String, Optional<Answer>> page = rest -> find(path + "&limit=250" + rest);
    return Stream.iterate(
            page.apply(""),
            Optional::isPresent,
            last ->
                last.filter(one -> !one.text("done").equals("true"))
                    .flatMap(
                        one ->
                            page.apply(
                                "&iterator=" + URLEncoder.encode(one.text("iterator"), UTF_8))))
        .flatMap(one -> one.orElseThrow().list("data").stream());
  }

  /** Retries after a 429 or a temporary fault, with the same idempotency key. */
  Answer call(String method, String path, Object body) {
    Api keyed =
        api.with("Idempotency-Key", UUID.randomUUID().toString())
            .with("Content-Type", "application/json");
    for (int tries = 1; ; tries++) {
      Answer answer = keyed.call(method, "/api/v1" + path, body.toString().getBytes(UTF_8));
      if (!Set.of(429, 500, 502, 503, 504).contains(answer.status())) {
        return answer.status() == 401 ? ok(answer) : answer;
      }
      if (tries == MAX_TRIES) {
        return ok(answer);
      }
      long seconds =
          Math.min(
              MAX_WAIT_SECONDS,
              answer
                  .headers()
                  .firstValue("Retry-After")
                  .filter(text -> text.matches("\\d{1,9}"))
                  .map(Long::parseLong)
                  .orElse(1L << (tries - 1)));
      terminal.note(api.url() + " answered " + answer.status() + ". Waiting " + seconds + " s.");
      LockSupport.parkNanos(Duration.ofSeconds(seconds).toNanos());
    }
  }

  Answer ok(Answer answer) {
    if (answer.status() / 100 != 2) {
      throw new Stop(
          answer.exitCode(), api.url() + " answered " + answer.status() + ": " + cause(answer));
    }
    return answer;
  }

  static String cause(Answer refusal) {
    return field(refusal, "detail")
        .map(
            detail ->
                detail.json().isArray()
                    ? refusal.list("detail").get(0).text("msg")
                    : refusal.text("detail"))
        .orElse(Text.quoted(refusal.body()));
  }

  /** Servers leave a field out, or give null. */
  static Optional<Answer> field(Answer of, String name) {
    return Optional.ofNullable(of.json().get(name))
        .filter(value -> !value.isNull())
        .map(value -> of.object(name));
  }

  static Optional<String> text(Answer of, String name) {
    return field(of, name).map(value -> of.text(name));
  }

  static boolean flag(Answer of, String name) {
    return text(of, name).filter("true"::equals).isPresent();
  }

  /** Copies these fields unchanged. */
  static Json copied(Answer of, String... names) {
    var json = Json.object();
    for (String name : names) {
      field(of, name).ifPresent(value -> json.put(name, new Json.Raw(value.body())));
    }
    return json;
  }

  static String step(String id) {
    return "/" + URLEncoder.encode(id, UTF_8);
  }
}

package postrider.local.cli;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import postrider.core.Refusal;
import postrider.core.json.Json;
import postrider.local.Stop;
import postrider.local.client.Answer;
import postrider.local.client.Api;

@Command(
    name = "publish",
    description =
        "Publish one event, or one for each line (NDJSON). A bad line is reported, and the rest go on.")
public final class PublishCommand implements Callable<Integer> {
  private static final int MOST_IN_BATCH = 100;

  /** At three bytes a character, and with one more event, a batch stays under the API's 4 MiB. */
  private static final int MOST_CHARACTERS = 1_000_000;

  private static final int MOST_TRIES = 4;

  @Mixin @Nullable Remote options;

  @Parameters(
      paramLabel = "FILE",
      arity = "0..1",
      description = "By default, or as -, standard input.")
  String file = "-";

  @Option(
      names = {"-t", "--type"},
      description = "Take the input as the data of events of this type.")
  @Nullable String type;

  private final Map<Integer, String> batch = new LinkedHashMap<>();
  private int published;
  private int refused;

  @Override
  public Integer call() throws InterruptedException {
    Remote remote = requireNonNull(options);
    String path = remote.path("/events/batch");
    try (InputStream in =
        file.equals("-") ? remote.terminal.in() : Files.newInputStream(Path.of(file))) {
      var input = new EventInput(in);
      for (Optional<EventInput.Entry> entry = input.next();
          entry.isPresent();
          entry = input.next()) {
        add(remote, entry.get());
        if (batch.size() == MOST_IN_BATCH
            || batch.values().stream().mapToInt(String::length).sum() > MOST_CHARACTERS
            || input.isIdle()) {
          send(remote, path);
        }
      }
      send(remote, path);
    } catch (IOException e) {
      throw new Stop("Cannot read " + file + " (" + e.getClass().getSimpleName() + ").", e);
    }
    if (published + refused == 0) {
      throw new Stop(
          "The input holds no event. One looks like {\"type\":\"invoice.paid\",\"data\":{}}.");
    }
    remote.terminal.note(
        "Published " + published + (refused == 0 ? "." : "; refused " + refused + "."));
    return refused == 0 ? 0 : Stop.FAILED;
  }

  private void add(Remote remote, EventInput.Entry entry) {
    try {
      String json = entry.json().get();
      batch.put(
          entry.line(),
          type == null
              ? json
              : Json.append(Json.object().put("type", type).toString(), "data", json));
    } catch (Refusal refusal) {
      refuse(remote, entry.line(), refusal.code(), refusal.detail());
    }
  }

  private void send(Remote remote, String path) throws InterruptedException {
    if (batch.isEmpty()) {
      return;
    }
    Iterator<Answer> results = results(remote, path).iterator();
    for (int line : batch.keySet()) {
      Answer result = results.next();
      if (result.number("status") != 202) {
        refuse(
            remote,
            line,
            result.object("error").text("code"),
            result.object("error").text("detail"));
        continue;
      }
      remote.terminal.print(
          remote.json
              ? Json.object().put("line", line).put("id", result.text("id")).toString()
              : result.text("id"));
      if (++published % 1000 == 0) {
        remote.terminal.note(published + " so far, at line " + line + ".");
      }
    }
    batch.clear();
  }

  /** Each try has the same key, so that an event with no id is still published once. */
  private List<Answer> results(Remote remote, String path) throws InterruptedException {
    Api api = remote.api().with("Idempotency-Key", UUID.randomUUID().toString());
    for (int tries = 1; ; tries++) {
      try {
        List<Answer> results =
            api.post(path, "{\"events\":[" + String.join(",", batch.values()) + "]}")
                .ok()
                .list("results");
        if (tries == MOST_TRIES
            || results.stream().allMatch(result -> result.number("status") < 500)) {
          return results;
        }
      } catch (Stop stop) {
        if (tries == MOST_TRIES || stop.exitCode() != Stop.UNAVAILABLE) {
          throw new Stop(
              stop.exitCode(),
              "Stopped at line " + batch.keySet().iterator().next() + ". " + stop.getMessage());
        }
      }
      Thread.sleep(250L << tries);
    }
  }

  private void refuse(Remote remote, int line, String code, String detail) {
    refused++;
    remote.terminal.note("Line " + line + ": " + detail);
    if (remote.json) {
      remote.terminal.printJson(
          Json.object()
              .put("line", line)
              .put("error", Json.object().put("code", code).put("detail", detail)));
    }
  }
}

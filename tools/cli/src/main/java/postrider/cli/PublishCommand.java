package postrider.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import postrider.client.Answer;
import postrider.client.Api;
import postrider.client.Stop;
import postrider.core.Refusal;
import postrider.core.event.Envelope;
import postrider.core.json.Json;
import postrider.runtime.json.Fields;

@Command(
    name = "publish",
    description =
        "Publish events: one, one on each line (NDJSON), or an array. A bad one is reported, and the rest go on.")
public final class PublishCommand implements Callable<Integer> {
  private static final int MAX_IN_BATCH = 100;

  /** At three bytes a character, and with one more event, a batch stays under the API's 4 MiB. */
  private static final int MAX_CHARACTERS = 1_000_000;

  private static final int MAX_TRIES = 4;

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

  /** Where an event is in the input. Its number tells it from others on the same line. */
  private record InputPosition(int number, int line, int lastLine, boolean sharesLine) {
    Json toJson() {
      return Json.object().put("line", line).put("number", number);
    }

    @Override
    public String toString() {
      return (lastLine == line ? "Line " + line : "Lines " + line + "-" + lastLine)
          + (sharesLine ? ", event " + number : "");
    }
  }

  private final Map<InputPosition, String> batch = new LinkedHashMap<>();
  private InputPosition last = new InputPosition(0, 0, 0, false);
  private int published;
  private int refused;

  @Override
  public Integer call() {
    Remote remote = requireNonNull(options);
    String path = remote.path("/events/batch");
    boolean cutOff;
    // Unlike the streams of Files, this one can say whether a named pipe has more.
    try (InputStream in = file.equals("-") ? remote.terminal.in() : new FileInputStream(file)) {
      var input = new JsonValues(beforeWaiting(in, () -> send(remote, path)));
      for (var value = input.next(); value.isPresent(); value = input.next()) {
        add(remote, value.get());
        if (batch.size() == MAX_IN_BATCH
            || batch.values().stream().mapToInt(String::length).sum() > MAX_CHARACTERS) {
          send(remote, path);
        }
      }
      send(remote, path);
      cutOff = input.isInArray();
    } catch (IOException e) {
      throw new Stop("Cannot read " + file + ": " + e.getMessage() + ".", e);
    }
    if (published + refused == 0) {
      throw new Stop(
          "The input holds no event. One looks like {\"type\":\"invoice.paid\",\"data\":{}}.");
    }
    if (cutOff) {
      remote.terminal.note(
          "The input ends inside an array. It was cut off, or a refused value lacks a closing bracket and took the rest with it.");
    }
    remote.terminal.note(
        "Published " + published + (refused == 0 ? "." : "; refused " + refused + "."));
    return refused == 0 && !cutOff ? 0 : Stop.FAILED;
  }

  /**
   * Runs the action before a read would block, so that events from a slow pipe do not wait for a
   * full batch.
   */
  private static InputStream beforeWaiting(InputStream source, Runnable action) {
    return new FilterInputStream(source) {
      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        if (available() == 0) {
          action.run();
        }
        return super.read(into, offset, length);
      }
    };
  }

  private void add(Remote remote, JsonValues.Value value) {
    last =
        new InputPosition(
            last.number() + 1, value.line(), value.lastLine(), value.line() == last.lastLine());
    try {
      batch.put(last, body(value));
    } catch (Refusal refusal) {
      refuse(remote, last, refusal.code(), refusal.detail());
    }
  }

  /** Broken JSON is refused here, since it would spoil the batch. The API judges the rest. */
  private String body(JsonValues.Value value) {
    if (value.text().size() > JsonValues.MAX_BYTES) {
      throw Refusal.tooLarge(
          "The event is too large: an envelope holds up to " + Envelope.MAX_BYTES + " bytes.");
    }
    String prefix =
        type == null
            ? ""
            : Json.object().put("type", type).toString().replaceFirst("}$", ",\"data\":");
    var body = new ByteArrayOutputStream();
    body.writeBytes(prefix.getBytes(UTF_8));
    body.writeBytes(value.text().toByteArray());
    body.writeBytes((type == null ? "" : "}").getBytes(UTF_8));
    var unused = Fields.of(body.toByteArray(), value.line(), value.column() - prefix.length());
    return body.toString(UTF_8);
  }

  private void send(Remote remote, String path) {
    if (batch.isEmpty()) {
      return;
    }
    Iterator<Answer> results = results(remote, path).iterator();
    try {
      batch.keySet().forEach(position -> report(remote, position, results.next()));
    } catch (Stop stop) {
      throw new Stop(last + ": nothing after this was sent. " + stop.getMessage());
    }
    batch.clear();
  }

  private void report(Remote remote, InputPosition position, Answer result) {
    if (result.number("status") != 202) {
      Answer error = result.object("error");
      refuse(remote, position, error.text("code"), error.text("detail"));
      return;
    }
    String id = result.text("id");
    remote.terminal.print(remote.json ? position.toJson().put("id", id).toString() : id);
    if (++published % 1000 == 0) {
      remote.terminal.note(published + " so far, at line " + position.line() + ".");
    }
  }

  /** Each try has the same key, so that an event with no id is still published once. */
  private List<Answer> results(Remote remote, String path) {
    Api api = remote.api().with("Idempotency-Key", UUID.randomUUID().toString());
    for (int tries = 1; ; tries++) {
      try {
        List<Answer> results =
            api.post(path, "{\"events\":[" + String.join(",", batch.values()) + "]}")
                .ok()
                .list("results");
        if (tries == MAX_TRIES
            || results.stream().allMatch(result -> result.number("status") < 500)) {
          return results;
        }
      } catch (Stop stop) {
        if (tries == MAX_TRIES || stop.exitCode() != Stop.UNAVAILABLE) {
          throw new Stop(
              stop.exitCode(),
              batch.keySet().iterator().next()
                  + ": stopped here, with "
                  + published
                  + " published. "
                  + stop.getMessage());
        }
      }
      LockSupport.parkNanos(Duration.ofMillis(250L << tries).toNanos());
    }
  }

  private void refuse(Remote remote, InputPosition position, String code, String detail) {
    refused++;
    remote.terminal.note(position + ": " + detail);
    if (remote.json) {
      remote.terminal.printJson(
          position.toJson().put("error", Json.object().put("code", code).put("detail", detail)));
    }
  }
}

package postrider.cli;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import postrider.cli.stack.Inspection;
import postrider.cli.stack.Stack;
import postrider.client.Api;
import postrider.client.Stop;
import postrider.core.destination.HttpUrl;
import postrider.core.json.Json;
import postrider.dev.Cleanup;

@Command(
    name = "check",
    description =
        "See that a stack works, through its API and with a project of its own that it erases. It needs the admin key.")
final class CheckCommand implements Callable<Integer> {
  @Option(
      names = "--stack",
      paramLabel = "NAME",
      description =
          "Find the URL and the key through this stack, and look at it too, with your AWS credentials.")
  @Nullable String stackName;

  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "Also send a test event to this receiver, which must answer with a 2xx.")
  @Nullable String url;

  @Option(
      names = "--secret",
      description = "The signing secret that the receiver at --url has. Default: a new one.")
  @Nullable String secret;

  @Option(
      names = "--wait",
      paramLabel = "SECONDS",
      description = "How long a step may take. Default: ${DEFAULT-VALUE}.")
  int wait = 120;

  @Option(names = "--json", description = "Print one JSON object a line, for scripts.")
  boolean json;

  private final Terminal terminal;

  CheckCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    if (wait < 1) {
      throw new Stop(Stop.USAGE, "--wait must be 1 or more.");
    }
    if (secret != null && url == null) {
      throw new Stop(Stop.USAGE, "--secret is for the receiver at --url.");
    }
    if (url != null) {
      var unused = HttpUrl.of(url);
    }
    Api api = stackName == null ? new Remote(terminal).api() : inspect(stackName);
    terminal.note("Checking " + api.url());
    try (Cleanup cleanup = Cleanup.alsoAtExit()) {
      var check = new Check(api, Duration.ofSeconds(wait));
      cleanup.add(check::erase);
      for (Check.Step step : check.steps(url, secret)) {
        long start = System.nanoTime();
        try {
          step.work().run();
          report(step, start, null);
        } catch (Stop stop) {
          report(step, start, stop);
          return stop.exitCode();
        }
      }
      return 0;
    }
  }

  private Api inspect(String name) {
    try (var stack = new Stack(name, terminal.environment())) {
      Api api = new Api(URI.create(stack.url())).as(stack.adminKey()).withRetries();
      for (String warning : new Inspection(stack).warnings()) {
        terminal.print(
            json ? Json.object().put("warning", warning).toString() : "WARNING  " + warning);
      }
      return api;
    }
  }

  private void report(Check.Step step, long start, @Nullable Stop failure) {
    long millis = Duration.ofNanos(System.nanoTime() - start).toMillis();
    String error = failure == null ? null : failure.getMessage();
    terminal.print(
        json
            ? Json.object()
                .put("step", step.name())
                .put("ms", millis)
                .put("error", error)
                .toString()
            : "%-6s %6d ms  %s%s"
                .formatted(
                    failure == null ? "ok" : "FAILED",
                    millis,
                    step.name(),
                    error == null ? "" : ": " + error));
    List<String> advice =
        failure == null ? List.of() : step.entryFor(failure).map(Runbook::lines).orElse(List.of());
    advice.forEach(terminal::note);
  }
}

package postrider.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import postrider.client.Answer;
import postrider.client.Api;
import postrider.client.Stop;
import postrider.core.Refusal;
import postrider.core.destination.HttpUrl;
import postrider.core.id.ProjectId;
import postrider.runtime.settings.Settings;

/**
 * What the commands share: which stack, with which credential, which project, and for whom the
 * output is.
 */
public final class Remote {
  @Option(
      names = {"-p", "--project"},
      paramLabel = "ID",
      description = "The project. By default POSTRIDER_PROJECT, or the only one there is.")
  private @Nullable String project;

  @Option(names = "--json", description = "Print one JSON object a line, for scripts.")
  boolean json;

  final Terminal terminal;

  public Remote(Terminal terminal) {
    this.terminal = terminal;
  }

  Api api() {
    String key =
        terminal
            .environment()
            .get("POSTRIDER_KEY")
            .filter(text -> text.matches("[!-~]+"))
            .orElseThrow(
                () ->
                    new Stop(
                        Stop.USAGE,
                        "Set POSTRIDER_KEY to an API key, a token or the admin key. 'postrider dev' prints an export line."));
    return new Api(url()).as(key).withRetries();
  }

  /** A call that must succeed. */
  Answer call(String method, String path, Object body) {
    return api()
        .with("Idempotency-Key", UUID.randomUUID().toString())
        .call(method, path, body.toString().getBytes(UTF_8))
        .ok();
  }

  /** Prints the reply with {@code --json}, and otherwise the given line. */
  void report(Answer answer, String line) {
    if (json) {
      terminal.printJson(answer.body().isEmpty() ? "{}" : answer.body());
    } else {
      terminal.print(line);
    }
  }

  /** Prints a whole list. Each column is a field, such as {@code health.state}. */
  void list(String path, String... columns) {
    Stream<Answer> items = api().all(path + (path.contains("?") ? "&" : "?") + "limit=100");
    if (json) {
      items.forEach(item -> terminal.printJson(item.body()));
      return;
    }
    List<List<String>> rows =
        items.map(item -> Stream.of(columns).map(column -> cell(item, column)).toList()).toList();
    if (rows.isEmpty()) {
      terminal.note("There are none.");
    } else {
      List<String> headings =
          Stream.of(columns)
              .map(
                  column ->
                      column
                          .replaceAll(".*\\.", "")
                          .replaceAll("[A-Z]", " $0")
                          .toUpperCase(Locale.ROOT))
              .toList();
      terminal.printTable(Stream.concat(Stream.of(headings), rows.stream()).toList());
    }
  }

  private static String cell(Answer item, String column) {
    String[] steps = column.split("\\.", 2);
    if (steps.length == 2) {
      return cell(item.object(steps[0]), steps[1]);
    }
    return item.object(column).json().isArray()
        ? item.list(column).stream()
            .map(one -> one.json().coerceStringValue())
            .collect(Collectors.joining(","))
        : requireNonNullElse(item.optional(column), "");
  }

  /** One more query parameter, if it has a value. */
  static String filter(String name, @Nullable String value) {
    return value == null ? "" : "&" + name + "=" + encoded(value);
  }

  /**
   * Encodes text as one segment of a path. A segment of dots alone would name its parent, and API
   * Gateway cuts a path at a question mark, even an encoded one.
   */
  static String step(String text) {
    if (text.matches("\\.*")) {
      throw new Stop(Stop.USAGE, "An id or a name cannot be empty, or dots alone.");
    }
    if (text.contains("?")) {
      throw new Stop(Stop.USAGE, "An id or a name cannot hold a '?'.");
    }
    return "/" + encoded(text);
  }

  /** Only a local stack can deliver to this machine. */
  boolean isLocal() {
    return url().getScheme().equalsIgnoreCase("http");
  }

  /** The path of something in the project. */
  String path(String rest) {
    return "/projects/" + project() + rest;
  }

  ProjectId project() {
    if (project == null) {
      project = terminal.environment().get("POSTRIDER_PROJECT").orElseGet(this::onlyProject);
    }
    return ProjectId.of("--project", project);
  }

  boolean namesProject() {
    return project != null;
  }

  /** Text as one piece of a path or a query. */
  private static String encoded(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  private URI url() {
    return url("POSTRIDER_URL", "http://127.0.0.1:8080");
  }

  URI url(String variable, String defaultUrl) {
    String url = terminal.environment().get(variable).orElse(defaultUrl).replaceFirst("/+$", "");
    try {
      // The key must not travel in the clear.
      HttpUrl.parse(url, Settings.httpHosts(terminal.environment(), true));
      return new URI(url).parseServerAuthority();
    } catch (Refusal | URISyntaxException e) {
      throw new Stop(
          Stop.USAGE,
          variable
              + " must be an https:// address, or http:// on this machine or on a host in POSTRIDER_HTTP_HOSTS.");
    }
  }

  private String onlyProject() {
    Answer projects = api().get("/projects?limit=2");
    // A key that only publishes may not list projects.
    List<Answer> found = projects.status() == 403 ? List.of() : projects.ok().items();
    if (found.size() != 1) {
      throw new Stop(
          Stop.USAGE,
          found.isEmpty() && projects.status() == 200
              ? "There is no project that this credential can see. Create one with POST /projects."
              : "Say which project, with --project or POSTRIDER_PROJECT.");
    }
    return found.get(0).text("id");
  }
}

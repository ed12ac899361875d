package postrider.cli.svix;

import static java.util.Objects.requireNonNull;
import static postrider.cli.svix.SvixServer.copied;
import static postrider.cli.svix.SvixServer.field;
import static postrider.cli.svix.SvixServer.step;
import static postrider.cli.svix.SvixServer.text;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import postrider.cli.Terminal;
import postrider.client.Answer;
import postrider.core.Refusal;
import postrider.core.destination.HttpHosts;
import postrider.core.destination.HttpUrl;
import postrider.core.json.Json;

/**
 * One run of the import. It keeps no state and changes nothing that exists: each thing is looked up
 * by its old id, so a run that was stopped can simply be repeated.
 */
public final class SvixImport {
  private enum Result {
    NEW,
    EXISTING,
    REFUSED
  }

  private final SvixServer source;
  private final SvixServer target;
  private final boolean dry;
  private final Terminal terminal;
  private final Map<String, List<Result>> results = new LinkedHashMap<>();
  private final List<String> gaps = new ArrayList<>();
  private final List<String> paused = new ArrayList<>();

  public SvixImport(SvixServer source, SvixServer target, boolean dry, Terminal terminal) {
    this.source = source;
    this.target = target;
    this.dry = dry;
    this.terminal = terminal;
    List.of("Event types", "Applications", "Endpoints")
        .forEach(kind -> results.put(kind, new ArrayList<>()));
  }

  /** Says whether everything was carried over. */
  public boolean run() {
    source.check();
    target.check();
    source.all("/event-type?include_archived=true&with_content=true").forEach(this::eventType);
    source.all("/app?order=ascending").forEach(this::application);
    results.forEach(
        (kind, all) ->
            terminal.print(
                "%s: %d %s, %d there already, %d refused."
                    .formatted(
                        kind,
                        Collections.frequency(all, Result.NEW),
                        dry ? "to import" : "imported",
                        Collections.frequency(all, Result.EXISTING),
                        Collections.frequency(all, Result.REFUSED))));
    if (!paused.isEmpty()) {
      terminal.print("Still paused here, until you resume them:");
      paused.forEach(terminal::print);
    }
    if (!gaps.isEmpty()) {
      terminal.print("Not carried over:");
      gaps.forEach(terminal::print);
    }
    return gaps.isEmpty();
  }

  private void eventType(Answer type) {
    String what = "Event type " + type.text("name");
    Json body = copied(type, "name", "description", "deprecated", "archived", "schemas");
    if (field(type, "featureFlag").isPresent()
        || field(type, "featureFlags").filter(flags -> flags.json().size() > 0).isPresent()) {
      body.put("archived", true);
      gap(what, "it has a feature flag, so it is imported archived");
    }
    count(
        "Event types",
        target.find("/event-type" + step(type.text("name"))).isPresent()
            ? Result.EXISTING
            : create(what, "/event-type", body));
  }

  private void application(Answer application) {
    String path = "/app" + step(application.text("id"));
    String what = "Application " + text(application, "uid").orElse(application.text("id"));
    Optional<Answer> known = target.find(path);
    if (known.filter(here -> !text(here, "uid").equals(text(application, "uid"))).isPresent()) {
      gap(what, "its uid differs here: change it here too");
    }
    Result result = known.isPresent() ? Result.EXISTING : adoptOrCreate(what, application);
    int number = count("Applications", result);
    if (EndpointCopy.rate(application).isPresent()) {
      gap(what, "its rate limit goes to the endpoints that it has now, and to no later one");
    }
    List<Answer> endpoints = source.all(path + "/endpoint?order=ascending").toList();
    for (Answer endpoint : endpoints) {
      count(
          "Endpoints",
          result == Result.REFUSED
              ? result
              : endpoint(
                  what
                      + ", endpoint "
                      + endpoint.text("id")
                      + text(endpoint, "uid").map(uid -> " (" + uid + ")").orElse(""),
                  path,
                  application,
                  endpoint));
    }
    if (known.isPresent()) {
      Set<String> ids = endpoints.stream().map(one -> one.text("id")).collect(Collectors.toSet());
      target
          .all(path + "/endpoint?order=ascending")
          .map(one -> one.text("id"))
          .filter(id -> !ids.contains(id))
          .forEach(
              id -> gap(what + ", endpoint " + id, "it exists only here, and still gets messages"));
    }
    terminal.note("[" + number + "] " + what + ", endpoints: " + endpoints.size());
  }

  /**
   * A project that already has the uid is taken to be this application, and is given its old id.
   */
  private Result adoptOrCreate(String what, Answer application) {
    String id = application.text("id");
    Optional<String> uid = text(application, "uid");
    Optional<Answer> known = uid.flatMap(name -> target.find("/app" + step(name)));
    if (known.isEmpty()) {
      return create(
          what, "/app", copied(application, "name", "uid", "metadata").put("importedId", id));
    }
    if (!known.get().text("id").equals(uid.get()) || !text(known.get(), "uid").equals(uid)) {
      gap(what, "another application has its uid here, so it is not imported");
      return Result.REFUSED;
    }
    if (!dry) {
      target.ok(
          target.call("PATCH", "/app" + step(uid.get()), Json.object().put("importedId", id)));
    }
    return Result.EXISTING;
  }

  private Result endpoint(String what, String parent, Answer application, Answer endpoint) {
    String path = parent + "/endpoint" + step(endpoint.text("id"));
    Optional<Answer> known = target.find(path);
    Optional<Answer> headers = known.map(here -> target.ok(target.get(path + "/headers")));
    EndpointCopy copy =
        EndpointCopy.read(
            source,
            path,
            application,
            endpoint,
            headers.map(EndpointCopy::hidden).orElse(List.of()));
    // An endpoint that already exists here is neither muted nor paused by this run.
    copy.gaps().forEach(gap -> gap(what, known.isPresent() ? gap.what() : gap.withPrecaution()));
    if (known.isPresent()) {
      if (SvixServer.flag(known.get(), "paused")) {
        paused.add("  " + what);
      }
      List<String> changed =
          copy.differences(known.get(), target.get(path + "/secret"), headers.orElseThrow());
      if (!changed.isEmpty()) {
        gap(
            what,
            "it differs here in "
                + String.join(", ", changed)
                + ". To copy it anew, delete it here, through the Svix API or the console");
      }
      return Result.EXISTING;
    }
    try {
      String url = copy.fields().text("url");
      // Only a local instance knows which hosts it reaches over plain HTTP.
      var unused =
          target.api().url().getScheme().equalsIgnoreCase("http")
              ? HttpUrl.of(url)
              : HttpUrl.parse(url, HttpHosts.NONE);
    } catch (Refusal refusal) {
      return refused(what, refusal.detail());
    }
    return create(what, parent + "/endpoint", copy.body());
  }

  private Result create(String what, String path, Json body) {
    if (!dry) {
      Answer answer = target.call("POST", path, body);
      if (Set.of(409, 413, 422).contains(answer.status())) {
        return refused(what, SvixServer.cause(answer));
      }
      target.ok(answer);
    }
    return Result.NEW;
  }

  private Result refused(String what, String cause) {
    gap(what, "it is not imported: " + cause.replaceFirst("\\.$", ""));
    return Result.REFUSED;
  }

  private void gap(String what, String text) {
    gaps.add("  " + what + ": " + text + ".");
  }

  private int count(String kind, Result result) {
    List<Result> all = requireNonNull(results.get(kind));
    all.add(result);
    return all.size();
  }
}

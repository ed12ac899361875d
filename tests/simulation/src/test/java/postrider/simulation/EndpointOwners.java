package postrider.simulation;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import postrider.client.Answer;
import postrider.core.json.Json;

/**
 * Simulates users who create, change, pause, mute, disable and delete endpoints, and erase
 * projects.
 */
final class EndpointOwners {
  private static final List<List<String>> EVENT_TYPE_PATTERNS =
      List.of(
          List.of("*"),
          List.of("*"),
          List.of("invoice.*"),
          List.of("invoice.p*", "us*"),
          List.of("user.created", "invoice.sent"),
          List.of("*", "webhook_delivery.*", "webhook_endpoint.suspended"));

  private final SimulationContext sim;
  private final ApiClient api;
  private final Model model;
  private final Targets targets;

  /** Creations whose outcome is unknown. They are sent again with the same idempotency key. */
  private final Map<KnownEndpoint, Json> unanswered = new LinkedHashMap<>();

  EndpointOwners(SimulationContext sim, ApiClient api, Model model, Targets targets) {
    this.sim = sim;
    this.api = api;
    this.model = model;
    this.targets = targets;
  }

  void signUp(String project) {
    api.post("/projects", Json.object().put("id", project).put("name", "Tenant")).ok();
    model.projects.add(project);
    create(project);
    create(project);
  }

  /** Afterwards, most of the project's endpoints are disabled. */
  void addDisabledEndpoints(String project) {
    for (int i = 0; i < 6; i++) {
      disable(create(project));
    }
  }

  void act() {
    if (sim.chance(0.01) && model.liveProjects().count() > 1) {
      erase(sim.anyOf(model.liveProjects()).orElseThrow());
    } else if (!unanswered.isEmpty() && sim.chance(0.5)) {
      sendCreation(sim.oneOf(List.copyOf(unanswered.keySet())));
    } else if (sim.chance(0.06)) {
      KnownEndpoint endpoint = sim.anyOf(model.liveEndpoints()).orElseThrow();
      delete(endpoint);
      create(endpoint.project);
    } else if (sim.chance(0.15)) {
      create(sim.anyOf(model.liveProjects()).orElseThrow());
    } else {
      sim.oneOf(
              List.<Consumer<KnownEndpoint>>of(
                  this::disable,
                  this::changeEventTypes,
                  this::changeEventTypes,
                  this::changeChannels,
                  this::changeContentFilter,
                  this::changeFormat,
                  this::changeMuting,
                  this::changeCredentials,
                  endpoint -> setPaused(endpoint, true),
                  endpoint -> setPaused(endpoint, true),
                  endpoint -> setPaused(endpoint, false),
                  endpoint -> setPaused(endpoint, false),
                  endpoint -> setPaused(endpoint, false),
                  endpoint -> api.post(path(endpoint) + "/test", "")))
          .accept(sim.anyOf(model.liveEndpoints()).orElseThrow());
    }
  }

  /** Once the faults have stopped, owners find out what became of their unanswered calls. */
  void resolveUnansweredCalls() {
    List.copyOf(unanswered.keySet()).forEach(this::sendCreation);
    List.copyOf(model.erased.keySet()).stream()
        .filter(project -> model.erased.get(project) == Long.MAX_VALUE)
        .forEach(this::erase);
    model
        .liveEndpoints()
        .filter(endpoint -> endpoint.mayBeDeleted() && endpoint.deletedBy == Long.MAX_VALUE)
        .forEach(this::delete);
    model
        .liveEndpoints()
        .filter(endpoint -> !endpoint.disablings.isEmpty() && !endpoint.mayBeDeleted())
        .forEach(endpoint -> recordDisabling(endpoint, api.call("GET", path(endpoint)).ok()));
  }

  /** A suspended endpoint is left to its circuit breaker. */
  void endPauses() {
    model
        .liveEndpoints()
        .filter(
            endpoint ->
                !endpoint.mayBeDeleted()
                    && "paused".equals(api.call("GET", path(endpoint)).ok().optional("hold")))
        .forEach(
            endpoint -> {
              mute(endpoint, false, false);
              setPaused(endpoint, false);
            });
  }

  static String path(KnownEndpoint endpoint) {
    return "/projects/" + endpoint.project + "/webhook-endpoints/" + endpoint.id;
  }

  /** Creates an ordered endpoint that subscribes to every event. */
  KnownEndpoint createOrdered(String project) {
    List<String> all = List.of("*");
    return create(
        Stream.generate(() -> randomEndpoint(project, all))
            .filter(one -> one.ordered && one.kind.equals("http") && one.firstFilter.isEmpty())
            .findFirst()
            .orElseThrow(),
        all);
  }

  private KnownEndpoint create(String project) {
    List<String> filter = sim.oneOf(EVENT_TYPE_PATTERNS);
    return create(randomEndpoint(project, filter), filter);
  }

  private KnownEndpoint randomEndpoint(String project, List<String> filter) {
    return new KnownEndpoint(
        sim, project, "hook" + model.endpoints.size(), filter, sim.oneOf(List.of(0, 0, 0, 1, 2)));
  }

  private KnownEndpoint create(KnownEndpoint endpoint, List<String> filter) {
    model.endpoints.put(endpoint.name, endpoint);
    endpoint.url = targets.urlOf(endpoint);
    unanswered.put(
        endpoint,
        ClientAuthentication.options(Json.object(), endpoint, 0)
            .put("url", endpoint.url)
            .put("target", targets.targetOf(endpoint))
            .put("name", endpoint.name)
            .put("kind", endpoint.kind)
            .put("ordering", endpoint.ordered ? "resource" : null)
            .put("signatureScheme", endpoint.signsBody ? "body" : null)
            .put("eventTypes", filter.equals(List.of("*")) ? null : filter)
            .put("filter", contentFilter(endpoint.firstFilter))
            .put("rateLimitPerSecond", endpoint.rate == 0 ? null : endpoint.rate)
            .put("captureResponseBody", endpoint.url != null && sim.chance(0.4))
            .put("circuitBreaker", !endpoint.pulled && sim.chance(0.4)));
    sendCreation(endpoint);
    return endpoint;
  }

  private void sendCreation(KnownEndpoint endpoint) {
    long start = sim.now();
    Answer answer =
        api.call(
            "POST",
            "/projects/" + endpoint.project + "/webhook-endpoints",
            unanswered.get(endpoint),
            Map.of("idempotency-key", endpoint.name));
    endpoint.creations.add(new Span(start, sim.now()));
    if (answer.status() < 500) {
      unanswered.remove(endpoint);
    }
    if (answer.status() < 500 && model.isLive(endpoint.project)) {
      endpoint.id = answer.ok().text("id");
      endpoint.secret = answer.text("signingSecret");
      if (targets.targetOf(endpoint) != null) {
        endpoint.externalId = answer.object("target").text("externalId");
      }
      endpoint.createdAt = Instant.parse(answer.text("createdAt")).toEpochMilli();
    }
  }

  private void disable(KnownEndpoint endpoint) {
    long start = sim.now();
    endpoint.disablingFrom = Math.min(endpoint.disablingFrom, start);
    Answer answer = api.post(path(endpoint) + "/disable", "");
    endpoint.disablings.add(new Span(start, sim.now()));
    if (answer.status() == 200) {
      recordDisabling(endpoint, answer);
    }
  }

  private void recordDisabling(KnownEndpoint endpoint, Answer answer) {
    String text = answer.optional("disabledAt");
    long time = text == null ? Long.MAX_VALUE : Instant.parse(text).toEpochMilli();
    sim.check(
        endpoint.disabledAt == Long.MAX_VALUE || endpoint.disabledAt == time,
        "disabling is final",
        endpoint);
    endpoint.disabledAt = time;
  }

  private void changeEventTypes(KnownEndpoint endpoint) {
    List<String> filter = sim.oneOf(EVENT_TYPE_PATTERNS);
    endpoint.eventTypes.change(
        filter, () -> patch(endpoint, Json.object().put("eventTypes", filter)));
  }

  private void changeChannels(KnownEndpoint endpoint) {
    List<String> names =
        sim.oneOf(List.of(List.of(), List.of(), List.of("eu"), List.of("us", "asia")));
    endpoint.channels.change(
        names,
        () -> patch(endpoint, Json.object().put("channels", names.isEmpty() ? null : names)));
  }

  private void changeContentFilter(KnownEndpoint endpoint) {
    String text = sim.oneOf(List.of("", "é", "é"));
    endpoint.filter.change(
        text, () -> patch(endpoint, Json.object().put("filter", contentFilter(text))));
  }

  private static Json contentFilter(String text) {
    return text.isEmpty() ? null : Json.object().put("data", Json.object().put("s", List.of(text)));
  }

  private void delete(KnownEndpoint endpoint) {
    endpoint.deletingFrom = Math.min(endpoint.deletingFrom, sim.now());
    if (api.call("DELETE", path(endpoint)).status() < 500) {
      endpoint.deletedBy = Math.min(endpoint.deletedBy, sim.now());
    }
  }

  private void changeMuting(KnownEndpoint endpoint) {
    mute(endpoint, sim.chance(0.5), sim.chance(0.5));
  }

  private void mute(KnownEndpoint endpoint, boolean muted, boolean throughSvix) {
    Supplier<Answer> call =
        () ->
            throughSvix
                ? api.call(
                    "PATCH",
                    "/api/v1/app/" + endpoint.project + "/endpoint/" + endpoint.id,
                    Json.object().put("disabled", muted),
                    Map.of())
                : patch(endpoint, Json.object().put("muted", muted));
    endpoint.muted.change(
        muted, muted && !throughSvix ? call : () -> endpoint.disabledInSvix.change(muted, call));
  }

  private void changeCredentials(KnownEndpoint endpoint) {
    if (endpoint.needsToken || endpoint.needsCertificate) {
      int credentialsVersion = (int) sim.between(1, 1000);
      endpoint.credentialsVersion.change(
          credentialsVersion,
          () ->
              patch(
                  endpoint,
                  ClientAuthentication.options(Json.object(), endpoint, credentialsVersion)));
    }
  }

  private void changeFormat(KnownEndpoint endpoint) {
    String format =
        endpoint.isBus() ? "envelope" : sim.oneOf(List.of("envelope", "data", "template"));
    endpoint.bodyFormat.change(
        format,
        () ->
            patch(
                endpoint,
                format.equals("template")
                    ? Json.object().put("template", List.of("{{data}}"))
                    : Json.object().put("bodyFormat", format).put("template", null)));
  }

  private Answer patch(KnownEndpoint endpoint, Json body) {
    return api.call("PATCH", path(endpoint), body, Map.of());
  }

  private void setPaused(KnownEndpoint endpoint, boolean paused) {
    Supplier<Answer> call = () -> api.post(path(endpoint) + (paused ? "/pause" : "/resume"), "");
    // An endpoint that is disabled for good cannot be unmuted, so resuming it has that effect.
    endpoint.paused.change(
        paused,
        paused || endpoint.disablingFrom == Long.MAX_VALUE
            ? call
            : () -> endpoint.disabledInSvix.change(false, call));
  }

  private void erase(String project) {
    model.erased.put(project, Long.MAX_VALUE);
    if (api.call("DELETE", "/projects/" + project).status() < 500) {
      model.erased.put(project, sim.now());
    }
  }
}

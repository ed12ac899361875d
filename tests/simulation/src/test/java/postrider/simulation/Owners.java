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

/** The people who create, change, pause, mute, disable, delete and erase. */
final class Owners {
  private static final List<List<String>> FILTERS =
      List.of(
          List.of("*"),
          List.of("*"),
          List.of("invoice.*"),
          List.of("invoice.p*", "us*"),
          List.of("user.created", "invoice.sent"),
          List.of("*", "webhook_delivery.*", "webhook_endpoint.suspended"));

  private final Fate fate;
  private final Client api;
  private final Model model;
  private final Targets targets;

  /** Creations whose outcome is unknown, and that are sent again under the same key. */
  private final Map<KnownEndpoint, Json> unanswered = new LinkedHashMap<>();

  Owners(Fate fate, Client api, Model model, Targets targets) {
    this.fate = fate;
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

  /** Most of the project's endpoints are then disabled ones. */
  void retireSome(String project) {
    for (int i = 0; i < 6; i++) {
      disable(create(project));
    }
  }

  void act() {
    if (fate.chance(0.01) && model.liveProjects().count() > 1) {
      erase(fate.anyOf(model.liveProjects()).orElseThrow());
    } else if (!unanswered.isEmpty() && fate.chance(0.5)) {
      sendCreation(fate.oneOf(List.copyOf(unanswered.keySet())));
    } else if (fate.chance(0.06)) {
      KnownEndpoint endpoint = fate.anyOf(model.liveEndpoints()).orElseThrow();
      delete(endpoint);
      create(endpoint.project);
    } else if (fate.chance(0.15)) {
      create(fate.anyOf(model.liveProjects()).orElseThrow());
    } else {
      fate.oneOf(
              List.<Consumer<KnownEndpoint>>of(
                  this::disable,
                  this::changeFilter,
                  this::changeFilter,
                  this::changeChannels,
                  this::changeContentFilter,
                  this::changeFormat,
                  this::changeMuting,
                  this::changeLogin,
                  endpoint -> hold(endpoint, true),
                  endpoint -> hold(endpoint, true),
                  endpoint -> hold(endpoint, false),
                  endpoint -> hold(endpoint, false),
                  endpoint -> hold(endpoint, false),
                  endpoint -> api.post(path(endpoint) + "/test", "")))
          .accept(fate.anyOf(model.liveEndpoints()).orElseThrow());
    }
  }

  /** Once it is calm, they find out what has become of their calls. */
  void clearUp() {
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
        .forEach(endpoint -> noteDisabling(endpoint, api.call("GET", path(endpoint)).ok()));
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
              hold(endpoint, false);
            });
  }

  static String path(KnownEndpoint endpoint) {
    return "/projects/" + endpoint.project + "/webhook-endpoints/" + endpoint.id;
  }

  /** An ordered endpoint that takes every event. */
  KnownEndpoint createOrdered(String project) {
    List<String> all = List.of("*");
    return create(
        Stream.generate(() -> draw(project, all))
            .filter(one -> one.ordered && one.kind.equals("http") && one.firstFilter.isEmpty())
            .findFirst()
            .orElseThrow(),
        all);
  }

  private KnownEndpoint create(String project) {
    List<String> filter = fate.oneOf(FILTERS);
    return create(draw(project, filter), filter);
  }

  private KnownEndpoint draw(String project, List<String> filter) {
    return new KnownEndpoint(
        fate, project, "hook" + model.endpoints.size(), filter, fate.oneOf(List.of(0, 0, 0, 1, 2)));
  }

  private KnownEndpoint create(KnownEndpoint endpoint, List<String> filter) {
    model.endpoints.put(endpoint.name, endpoint);
    endpoint.url = targets.urlOf(endpoint);
    unanswered.put(
        endpoint,
        Logins.options(Json.object(), endpoint, 0)
            .put("url", endpoint.url)
            .put("target", targets.targetOf(endpoint))
            .put("name", endpoint.name)
            .put("kind", endpoint.kind)
            .put("ordering", endpoint.ordered ? "resource" : null)
            .put("signatureScheme", endpoint.signsBody ? "body" : null)
            .put("eventTypes", filter.equals(List.of("*")) ? null : filter)
            .put("filter", contentFilter(endpoint.firstFilter))
            .put("rateLimitPerSecond", endpoint.rate == 0 ? null : endpoint.rate)
            .put("captureResponseBody", endpoint.url != null && fate.chance(0.4))
            .put("circuitBreaker", !endpoint.pulled && fate.chance(0.4)));
    sendCreation(endpoint);
    return endpoint;
  }

  private void sendCreation(KnownEndpoint endpoint) {
    long start = fate.now();
    Answer answer =
        api.call(
            "POST",
            "/projects/" + endpoint.project + "/webhook-endpoints",
            unanswered.get(endpoint),
            Map.of("idempotency-key", endpoint.name));
    endpoint.creations.add(new Span(start, fate.now()));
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
    long start = fate.now();
    endpoint.disablingFrom = Math.min(endpoint.disablingFrom, start);
    Answer answer = api.post(path(endpoint) + "/disable", "");
    endpoint.disablings.add(new Span(start, fate.now()));
    if (answer.status() == 200) {
      noteDisabling(endpoint, answer);
    }
  }

  private void noteDisabling(KnownEndpoint endpoint, Answer answer) {
    String text = answer.optional("disabledAt");
    long time = text == null ? Long.MAX_VALUE : Instant.parse(text).toEpochMilli();
    fate.check(
        endpoint.disabledAt == Long.MAX_VALUE || endpoint.disabledAt == time,
        "disabling is final",
        endpoint);
    endpoint.disabledAt = time;
  }

  private void changeFilter(KnownEndpoint endpoint) {
    List<String> filter = fate.oneOf(FILTERS);
    endpoint.eventTypes.change(
        filter, () -> patch(endpoint, Json.object().put("eventTypes", filter)));
  }

  private void changeChannels(KnownEndpoint endpoint) {
    List<String> names =
        fate.oneOf(List.of(List.of(), List.of(), List.of("eu"), List.of("us", "asia")));
    endpoint.channels.change(
        names,
        () -> patch(endpoint, Json.object().put("channels", names.isEmpty() ? null : names)));
  }

  private void changeContentFilter(KnownEndpoint endpoint) {
    String text = fate.oneOf(List.of("", "é", "é"));
    endpoint.filter.change(
        text, () -> patch(endpoint, Json.object().put("filter", contentFilter(text))));
  }

  private static Json contentFilter(String text) {
    return text.isEmpty() ? null : Json.object().put("data", Json.object().put("s", List.of(text)));
  }

  private void delete(KnownEndpoint endpoint) {
    endpoint.deletingFrom = Math.min(endpoint.deletingFrom, fate.now());
    if (api.call("DELETE", path(endpoint)).status() < 500) {
      endpoint.deletedBy = Math.min(endpoint.deletedBy, fate.now());
    }
  }

  private void changeMuting(KnownEndpoint endpoint) {
    mute(endpoint, fate.chance(0.5), fate.chance(0.5));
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

  private void changeLogin(KnownEndpoint endpoint) {
    if (endpoint.needsToken || endpoint.needsCertificate) {
      int login = (int) fate.between(1, 1000);
      endpoint.login.change(
          login, () -> patch(endpoint, Logins.options(Json.object(), endpoint, login)));
    }
  }

  private void changeFormat(KnownEndpoint endpoint) {
    String format =
        endpoint.isBus() ? "envelope" : fate.oneOf(List.of("envelope", "data", "template"));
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

  private void hold(KnownEndpoint endpoint, boolean paused) {
    Supplier<Answer> call = () -> api.post(path(endpoint) + (paused ? "/pause" : "/resume"), "");
    // One that is disabled for good cannot be unmuted, so resuming stands for that.
    endpoint.paused.change(
        paused,
        paused || endpoint.disablingFrom == Long.MAX_VALUE
            ? call
            : () -> endpoint.disabledInSvix.change(false, call));
  }

  private void erase(String project) {
    model.erased.put(project, Long.MAX_VALUE);
    if (api.call("DELETE", "/projects/" + project).status() < 500) {
      model.erased.put(project, fate.now());
    }
  }
}

package postrider.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.client.Answer;
import postrider.client.Api;
import postrider.client.Stop;
import postrider.core.Bytes;
import postrider.core.json.Json;
import postrider.runtime.json.Fields;
import postrider.verifier.Verifier;

/**
 * Checks a stack by acting as one customer. Each step needs one more part of the stack than the
 * last.
 */
final class Check {
  /**
   * One line of the report.
   *
   * @param entry the runbook entry to show if the step fails
   */
  record Step(String name, @Nullable Runbook entry, Runnable work) {
    /** The runbook has nothing on an API that cannot be reached. */
    Optional<Runbook> entryFor(Stop failure) {
      return failure.exitCode() == Stop.UNAVAILABLE
          ? Optional.of(Runbook.API_ERRORS).filter(any -> failure.getCause() == null)
          : Optional.ofNullable(entry).filter(any -> failure.exitCode() == Stop.FAILED);
    }
  }

  private static final List<String> EVENTS = List.of("single", "batch-1", "batch-2");
  private static final Duration MAX_SWEEP_AGE = Duration.ofMinutes(2);

  private final Api api;
  private final Duration timeout;

  /** The name of the project, and of its events' type. */
  private final String name = "postrider-check-" + Bytes.randomHex(new SecureRandom(), 8);

  private final String project = "/projects/" + name;
  private final List<String> createdPaths = new ArrayList<>();
  private String endpoint = "";
  private String secret = "";

  Check(Api api, Duration timeout) {
    this.api = api;
    this.timeout = timeout;
  }

  List<Step> steps(@Nullable String url, @Nullable String receiversSecret) {
    var steps =
        new ArrayList<>(
            List.of(
                new Step("a project and a pull endpoint", null, this::signUp),
                new Step("publish", null, this::publish),
                new Step("publish a batch", null, this::publishBatch),
                new Step(
                    "fan-out",
                    Runbook.FAN_OUT_LAG,
                    () ->
                        await(
                            "The events got no deliveries",
                            () -> get("/webhook-deliveries").items().size() == EVENTS.size())),
                new Step("a signed delivery", Runbook.QUEUE_AGE, this::deliver),
                new Step("a retry", Runbook.RETRIES_STALLED, this::retry),
                new Step("a sender's attempt", Runbook.QUEUE_AGE, this::attempt),
                new Step("a job", Runbook.JOBS_STALLED, this::replay)));
    if (url != null) {
      steps.add(
          new Step(
              "a request to your receiver",
              Runbook.FAILED_DELIVERIES,
              () -> send(url, receiversSecret)));
    }
    steps.add(
        new Step(
            "a recent sweep",
            Runbook.SWEEPER_SILENT,
            () -> await("No sweep has finished", this::hasSwept)));
    steps.add(new Step("erase the project", null, this::erase));
    return steps;
  }

  /** Deletes what the check has created. A second call does nothing. */
  synchronized void erase() {
    List<String> paths = List.copyOf(createdPaths);
    createdPaths.clear();
    for (String path : paths) {
      try {
        Optional.of(api.call("DELETE", path, new byte[0]))
            .filter(answer -> answer.status() != 404)
            .ifPresent(Answer::ok);
      } catch (Stop stop) {
        throw new Stop(
            stop.exitCode(),
            "DELETE " + String.join(" and ", paths) + " yourself. " + stop.getMessage());
      }
    }
  }

  private void signUp() {
    // Otherwise a key that can create the project but not erase it would leave it behind.
    if (!api.get("/me").ok().text("kind").equals("admin")) {
      throw new Stop(Stop.CREDENTIAL, "POSTRIDER_KEY must be the admin key.");
    }
    make(
        "POST", "/projects", project, Json.object().put("id", name).put("name", "postrider check"));
    Answer created =
        create(
            Json.object()
                .put("kind", "pull")
                .put("signatureScheme", "standard")
                .put("bodyFormat", "envelope")
                .put("template", null)
                .put("eventTypes", List.of(name)));
    endpoint = "/webhook-endpoints/" + created.text("id");
    secret = created.text("signingSecret");
  }

  private void publish() {
    Answer answer = post("/events", event(EVENTS.get(0)));
    if (answer.status() / 100 == 4 && answer.body().contains("unknown_event_type")) {
      make(
          "PUT",
          "/event-types/" + name,
          "/event-types/" + name,
          Json.object().put("description", "A check of the service, which is gone in a moment."));
      answer = post("/events", event(EVENTS.get(0)));
    }
    answer.ok();
  }

  private void publishBatch() {
    for (Answer result :
        post(
                "/events/batch",
                Json.object().put("events", EVENTS.stream().skip(1).map(this::event).toList()))
            .ok()
            .list("results")) {
      if (result.number("status") != 202) {
        throw new Stop(Stop.UNAVAILABLE, "An event was not accepted: " + result.body());
      }
    }
  }

  /** Leaves the first delivery unacknowledged, for the retry step. */
  private void deliver() {
    var pulled = new LinkedHashSet<String>();
    await(
        "The deliveries could not be pulled",
        () -> pulled.addAll(pull(1)) && pulled.size() == EVENTS.size());
    acknowledge(pulled.stream().skip(1).toList());
  }

  private void retry() {
    await(
        "A delivery that was not acknowledged did not come again",
        () -> {
          acknowledge(pull(60));
          return get("/webhook-deliveries").items().stream()
              .allMatch(one -> one.text("status").equals("delivered"));
        });
  }

  private void replay() {
    String job =
        post(endpoint + "/replay", Json.object().put("eventIds", List.of(EVENTS.get(0))))
            .ok()
            .text("id");
    await("A replay did not run", () -> get("/jobs/" + job).number("processed") == 1);
  }

  /**
   * A pull is signed by the API, so this step makes a sender decrypt an endpoint's secrets and
   * record an attempt. No request goes out, because the address is reserved for documentation and
   * is refused. A refused token URL is retried, so it raises no alert.
   */
  private void attempt() {
    String nowhere = "https://192.0.2.1/";
    var unused =
        firstAttempt(
            Json.object()
                .put("url", nowhere)
                .put("headers", null)
                .put("signatureScheme", "standard")
                .put(
                    "oauth2",
                    Json.object()
                        .put("tokenUrl", nowhere)
                        .put("clientId", name)
                        .put("clientSecret", name)));
  }

  private void send(String url, @Nullable String receiversSecret) {
    Answer attempt =
        firstAttempt(Json.object().put("url", url).putUnlessNull("signingSecret", receiversSecret));
    if (attempt.optional("errorCode") != null) {
      throw new Stop(attempt.text("errorDetail"));
    }
  }

  /** Sends a test event to a temporary endpoint, and returns its first attempt. */
  private Answer firstAttempt(Json options) {
    String id = create(options).text("id");
    post("/webhook-endpoints/" + id + "/test", "").ok();
    String list = "/webhook-deliveries?endpointId=" + id;
    await(
        "No attempt was recorded",
        () -> get(list).items().stream().anyMatch(one -> one.number("attemptCount") > 0));
    Answer attempt =
        get("/webhook-deliveries/" + get(list).items().get(0).text("id") + "/attempts")
            .items()
            .get(0);
    api.call("DELETE", project + "/webhook-endpoints/" + id, new byte[0]).ok();
    return attempt;
  }

  private boolean hasSwept() {
    String seconds = api.get("/status").ok().optional("secondsSinceSweep");
    return seconds != null && Long.parseLong(seconds) < MAX_SWEEP_AGE.toSeconds();
  }

  /** Returns the deliveries' ids, once their signatures are verified. */
  private List<String> pull(int leaseSeconds) {
    List<Answer> items =
        post(endpoint + "/pull", Json.object().put("leaseSeconds", leaseSeconds)).ok().items();
    for (Answer item : items) {
      Fields headers = Fields.of(item.body()).object("headers").orElseThrow();
      try {
        new Verifier("standard", secret)
            .verify(
                item.text("body").getBytes(UTF_8),
                headers.each(header -> List.of(headers.text(header))),
                Instant.now(),
                Duration.ofMinutes(5),
                Duration.ofMinutes(5));
      } catch (Verifier.Refused refused) {
        throw new Stop(
            "A signature was refused (" + refused.getMessage() + "). Check this machine's clock.",
            refused);
      }
    }
    return items.stream().map(item -> item.text("deliveryId")).toList();
  }

  private void acknowledge(List<String> ids) {
    if (!ids.isEmpty()) {
      post(endpoint + "/ack", Json.object().put("deliveryIds", ids)).ok();
    }
  }

  /**
   * Creates an endpoint that gets the check's events, whatever the stack's defaults for new
   * endpoints are.
   */
  private Answer create(Json body) {
    Stream.of("channels", "filter", "muted", "rateLimitPerSecond")
        .forEach(option -> body.put(option, null));
    return post("/webhook-endpoints", body.put("name", "postrider check")).ok();
  }

  private Json event(String id) {
    return Json.object().put("id", id).put("type", name).put("data", Json.object());
  }

  /** Records the path before the call, because a call that fails may still have created it. */
  private synchronized void make(String method, String path, String thing, Json body) {
    createdPaths.add(thing);
    api.call(method, path, body.toString().getBytes(UTF_8)).ok();
  }

  private Answer get(String path) {
    return api.get(project + path).ok();
  }

  private Answer post(String path, Object body) {
    return api.with("Idempotency-Key", UUID.randomUUID().toString()).post(project + path, body);
  }

  private void await(String otherwise, BooleanSupplier done) {
    long end = System.nanoTime() + timeout.toNanos();
    while (!done.getAsBoolean()) {
      if (System.nanoTime() > end) {
        throw new Stop(otherwise + " within " + timeout.toSeconds() + " s.");
      }
      LockSupport.parkNanos(Duration.ofMillis(250).toNanos());
    }
  }
}

package postrider.simulation;

import static postrider.simulation.SimulationContext.DAY;
import static postrider.simulation.SimulationContext.HOUR;
import static postrider.simulation.SimulationContext.MINUTE;
import static postrider.simulation.SimulationContext.SECOND;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import postrider.client.Answer;
import postrider.core.json.Json;

/**
 * Simulates users who retry, send, recover, replay, cancel and repair, and checks what the replies
 * promise.
 */
record Operators(SimulationContext sim, ApiClient api, Model model) {
  void act() {
    KnownEndpoint endpoint = sim.anyOf(model.liveEndpoints()).orElseThrow();
    long since = sim.now() - sim.oneOf(List.of(MINUTE, 10 * MINUTE, HOUR, 5 * DAY));
    sim.oneOf(
            List.<Runnable>of(
                this::retry,
                this::retry,
                this::retry,
                this::repair,
                this::skipOne,
                () -> send(endpoint),
                () -> send(endpoint),
                () -> recover(endpoint, since),
                () -> replay(endpoint, since)))
        .run();
    if (sim.chance(0.5)) {
      cancel();
    }
  }

  private void cancel() {
    sim.anyOf(model.jobs.values().stream().filter(job -> job.willBeCancelled && !job.isDone()))
        .ifPresent(
            job -> {
              // A step is due for most of a job's first seconds.
              sim.pass(sim.between(0, 2 * SECOND));
              job.mayBeCancelled = true;
              api.post("/projects/" + job.endpoint.project + "/jobs/" + job.id + "/cancel", "");
              model.pendingChecks.add(job::checkCounts);
            });
  }

  /** A job must do what it has promised, unless it is cancelled. */
  private void started(Answer answer, KnownEndpoint endpoint, long askedAt, Runnable promise) {
    if (answer.status() == 202) {
      var job = new KnownJob(sim, model, answer.text("id"), endpoint, askedAt);
      model.jobs.put(job.id, job);
      model.pendingChecks.add(
          () -> {
            if (!job.mayBeCancelled) {
              promise.run();
            }
          });
    }
  }

  void repair() {
    for (Span outage : List.copyOf(model.outages)) {
      if (outage.end() < sim.now()
          && api.post(
                      "/repairs",
                      since(outage.start()).put("until", Instant.ofEpochMilli(outage.end())))
                  .status()
              == 202) {
        model.outages.remove(outage);
      }
    }
  }

  private void skipOne() {
    sim.anyOf(
            model.deliveries.values().stream()
                .filter(new OrderingChecks(sim, model)::isInGroup)
                .filter(one -> !one.row.text("is").equals("delivered")))
        .ifPresent(this::skip);
  }

  /**
   * Once the faults have stopped, operators skip each failed delivery that still blocks its
   * ordering group.
   */
  void skipFailures() {
    var ordering = new OrderingChecks(sim, model);
    List.copyOf(model.deliveries.values()).stream()
        .filter(one -> ordering.isInGroup(one) && one.hasFailed() && ordering.blocksGroup(one))
        .forEach(this::skip);
  }

  private void skip(KnownDelivery delivery) {
    delivery.mayBeSkipped = true;
    api.post(
        "/projects/" + delivery.event.project + "/webhook-deliveries/" + delivery.id + "/skip", "");
  }

  private void retry() {
    boolean onlyFailed = sim.chance(0.5);
    sim.anyOf(model.deliveries.values().stream().filter(one -> one.hasFailed() || !onlyFailed))
        .ifPresent(
            delivery -> {
              Optional<Runnable> check =
                  Optional.of(delivery).filter(KnownDelivery::hasFailed).map(this::triedAgain);
              String path =
                  "/projects/" + delivery.event.project + "/webhook-deliveries/" + delivery.id;
              if (api.post(path + "/retry", "").status() == 204) {
                check.ifPresent(model.pendingChecks::add);
              }
            });
  }

  /** The call is often made twice, as from two open browser tabs. */
  private void send(KnownEndpoint endpoint) {
    sim.anyOf(
            model
                .eventsOf(endpoint.project)
                .filter(event -> isSurelyFound(event.accepted.start(), 0)))
        .ifPresent(
            event -> {
              String after =
                  sim.anyOf(
                          event.deliveries.stream().filter(one -> one.endpoint.equals(endpoint.id)))
                      .map(one -> one.id)
                      .filter(any -> !endpoint.isBus())
                      .orElse(null);
              String path =
                  EndpointOwners.path(endpoint)
                      + "/events/"
                      + event.toString().split("#", 2)[1]
                      + "/send";
              do {
                Answer answer = api.post(path, Json.object().put("after", after));
                if (answer.status() / 100 != 4) {
                  model.sendCalls.add(new Model.SendCall(event, endpoint, after));
                }
                sim.check(
                    answer.status() != 201
                        || (model.sent.add(answer.text("id"))
                            && model.deliveries.containsKey(answer.text("id"))),
                    "a call to send makes one delivery",
                    event + " to " + endpoint);
              } while (sim.chance(0.5));
            });
  }

  private void recover(KnownEndpoint endpoint, long since) {
    List<Runnable> checks =
        model.deliveries.values().stream()
            .filter(one -> one.endpoint.equals(endpoint.id) && one.hasFailed())
            .filter(one -> isSurelyFound(one.row.number("end"), since))
            .map(this::triedAgain)
            .toList();
    long start = sim.now();
    Answer answer = api.post(EndpointOwners.path(endpoint) + "/recover", since(since));
    started(answer, endpoint, start, () -> checks.forEach(Runnable::run));
  }

  private Runnable triedAgain(KnownDelivery delivery) {
    int failures = delivery.timesFailed;
    return () ->
        sim.check(
            !delivery.hasFailed()
                || delivery.timesFailed > failures
                || delivery.isAborted()
                || delivery.event.isErased()
                || model.endpointWith(delivery.endpoint).anyMatch(KnownEndpoint::mayBeDeleted)
                || delivery.isSkipped()
                || !model.isLive(delivery.event.project),
            "a retry or recovery misses no failed delivery",
            delivery);
  }

  private void replay(KnownEndpoint endpoint, long since) {
    long start = sim.now();
    boolean includeDelivered = !endpoint.isBus() && sim.chance(0.3);
    List<KnownEvent> covered =
        model
            .eventsOf(endpoint.project)
            .filter(event -> isSurelyFound(event.accepted.start(), since))
            .toList();
    Answer answer =
        api.post(
            EndpointOwners.path(endpoint) + "/replay",
            since(since).put("includeDelivered", includeDelivered));
    long end = sim.now();
    if (answer.status() / 100 != 4) {
      model.replays.add(
          new Model.Replay(
              endpoint,
              event -> event.accepted.end() >= since && event.accepted.start() < end,
              includeDelivered));
    }
    started(
        answer,
        endpoint,
        start,
        () -> covered.forEach(event -> checkReplayed(event, endpoint, start, includeDelivered)));
  }

  private void checkReplayed(
      KnownEvent event, KnownEndpoint endpoint, long asked, boolean includeDelivered) {
    if (model.isLive(event.project)
        && endpoint.disabledAt == Long.MAX_VALUE
        && !endpoint.mayBeDeleted()
        && !event.isErased()
        && endpoint.surelyWants(event, new Span(asked, sim.now()))) {
      Optional<KnownDelivery> first = event.deliveriesTo(endpoint.id, false).findAny();
      sim.check(
          first.isPresent()
              && (!includeDelivered
                  || first.get().deliveredAt > asked
                  || event
                      .deliveriesTo(endpoint.id, true)
                      .anyMatch(again -> again.creation.end() > asked)),
          "a replay misses no event",
          event + " to " + endpoint);
    }
  }

  /** A job may miss only what expires while it runs. */
  private boolean isSurelyFound(long time, long since) {
    return time >= Math.max(since, sim.now() - DAY);
  }

  private static Json since(long time) {
    return Json.object().put("since", Instant.ofEpochMilli(time));
  }
}

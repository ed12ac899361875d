package postrider.simulation;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import postrider.testing.Rig;

/** Compares what exists with what should exist, once everything has settled. */
record FinalChecks(Rig rig, SimulationContext sim, Model model, RowHistory rowHistory) {
  void checkSettled() {
    for (String key : model.accepted) {
      sim.check(
          model.stored.containsKey(key) || !model.isLive(model.published.get(key).project()),
          "an accepted event is stored",
          key);
    }
    model.stored.values().forEach(event -> event.fannedOutBy(sim.now()));
    model.liveProjects().flatMap(model::eventsOf).forEach(this::checkDeliveries);
    rowHistory
        .rows("CONTROL")
        .filter(
            row ->
                row.text("id").startsWith("job_")
                    && !row.text("task").matches(".*(renew|upgrade).*"))
        .forEach(
            job ->
                sim.check(
                    job.number("processed") <= model.workOfJobs.getOrDefault(job.text("id"), 0L),
                    "a job counts only its own work",
                    job.text("id")));
    model.liveEndpoints().forEach(this::checkEndpoint);
    model
        .liveProjects()
        .flatMap(model::eventsOf)
        .filter(event -> event.isErased() && !(event.expired && isExpiring()))
        .forEach(this::checkErased);
    model.pendingChecks.forEach(Runnable::run);
    model.pendingChecks.clear();
  }

  /** Reads the tables themselves, which also shows that {@link RowHistory} has missed no write. */
  void checkTables() {
    for (String table : SimulatedDeployment.TABLES) {
      List<Item> rows = SimulatedDeployment.rows(rig, table);
      sim.check(
          !RowHistory.TABLES.contains(table)
              || Set.copyOf(rows).equals(rowHistory.rows(table).collect(Collectors.toSet())),
          "the simulation sees every write",
          table);
      for (String project : model.erased.keySet()) {
        rows.forEach(
            row ->
                sim.check(
                    !row.toString().contains(project),
                    "nothing is left of an erased project",
                    row.key()));
      }
    }
  }

  private void checkEndpoint(KnownEndpoint endpoint) {
    List<String> healthChanges =
        model
            .eventsOf(endpoint.project)
            .filter(
                event ->
                    event.type.matches(".*\\.(failing|healthy)")
                        && event.header.contains(endpoint.id))
            .map(event -> event.type)
            .toList();
    sim.check(
        healthChanges.equals(
            IntStream.range(0, endpoint.healthChanges)
                .mapToObj(i -> i % 2 == 0 ? "webhook_endpoint.failing" : "webhook_endpoint.healthy")
                .toList()),
        "each health change gets one service event",
        endpoint);
    if (endpoint.mayBeDeleted()) {
      sim.check(
          model.deliveries.values().stream()
                  .noneMatch(one -> one.endpoint.equals(endpoint.id) && one.isUnfinished())
              && rowHistory
                  .rows("CONTROL")
                  .noneMatch(
                      row ->
                          row.text("url").endsWith("/" + endpoint.name)
                              || (endpoint.externalId != null
                                  && row.toString().contains(endpoint.externalId))
                              || endpoint.id.equals("ep_" + row.text("endpoint"))),
          "nothing is left of a deleted endpoint",
          endpoint);
      Stream.of("CONTROL", "DELIVERIES")
          .flatMap(rowHistory::rows)
          .filter(row -> row.text("sk").contains(endpoint.id.substring("ep_".length())))
          .forEach(
              row ->
                  sim.check(
                      !row.values().containsKey("body")
                          && !row.text("options").matches(".*\"(filter|template)\":.*"),
                      "no filter, template or reply is left of a deleted endpoint",
                      endpoint));
    }
  }

  /** Finds a Svix message that still has its payload, or whose expiry job has not finished. */
  Optional<String> payloadLeft() {
    return model
        .liveProjects()
        .flatMap(model::eventsOf)
        .filter(
            event -> event.isSvixMessage && !event.deleted && (!event.isErased() || isExpiring()))
        .map(event -> "the payload of " + event)
        .findFirst();
  }

  private boolean isExpiring() {
    return rowHistory.rows("CONTROL").anyMatch(row -> row.text("id").startsWith("expire_"));
  }

  private void checkErased(KnownEvent event) {
    sim.check(
        event.deliveries.stream().noneMatch(KnownDelivery::isUnfinished)
            && rowHistory
                .rows("DELIVERIES")
                .noneMatch(
                    row ->
                        row.values().containsKey("body")
                            && model.byKey.get(row.text("sk").substring(0, 33)) == event),
        "nothing is left of an erased event",
        event);
  }

  private void checkDeliveries(KnownEvent event) {
    List<KnownEndpoint> endpoints =
        model.liveEndpoints().filter(endpoint -> endpoint.project.equals(event.project)).toList();
    // If more than five endpoints subscribe to a service event, only the one that it is about is
    // sure to get it.
    boolean tooManyRecipients =
        event.isServiceEvent() && endpoints.stream().filter(one -> one.mayGet(event)).count() > 5;
    for (KnownEndpoint endpoint : endpoints) {
      if (tooManyRecipients && !event.header.contains(endpoint.id.substring("ep_".length()))) {
        continue;
      }
      if (endpoint.mayHaveLostItsFilterFor(event, event.fannedOutBy)) {
        continue;
      }
      // A delivery counts as lost even if a later replay or repair happened to create it.
      sim.check(
          !endpoint.mustGet(event)
              || event
                  .deliveriesTo(endpoint.id, false)
                  .anyMatch(
                      one ->
                          one.creation.end() <= event.fannedOutBy
                              || model.manifested.contains(one.id)),
          "every eligible delivery exists",
          event + " to " + endpoint);
    }
    for (KnownDelivery delivery : event.deliveries) {
      sim.check(
          endpoints.stream()
              .anyMatch(one -> one.id.equals(delivery.endpoint) && isEligible(delivery, one)),
          "only eligible deliveries exist",
          delivery);
      sim.check(
          model.countServiceEvents("webhook_delivery.failed", delivery)
              == (event.isServiceEvent() ? 0 : delivery.expectedFailureEvents),
          "each failure gets one service event",
          delivery);
    }
  }

  private boolean isEligible(KnownDelivery delivery, KnownEndpoint endpoint) {
    KnownEvent event = delivery.event;
    if (delivery.creator == Lambda.Kind.API) {
      long asked =
          model.sendCalls.stream()
              .filter(one -> one.event() == event && one.endpoint() == endpoint)
              .filter(one -> (one.after() != null) == delivery.sentAgain)
              .count();
      return endpoint.mayWant(event, delivery.creation) && countSimilar(delivery) <= asked;
    }
    List<Model.Replay> replays =
        model.replays.stream()
            .filter(replay -> delivery.creator == Lambda.Kind.JOB && replay.endpoint() == endpoint)
            .filter(replay -> replay.mayCover().test(event))
            .toList();
    boolean replayed = !replays.isEmpty() && endpoint.mayWant(event, delivery.creation);
    return delivery.sentAgain
        ? replayed
            && countSimilar(delivery)
                <= replays.stream().filter(Model.Replay::includeDelivered).count()
        : replayed || endpoint.mayGet(event);
  }

  private static long countSimilar(KnownDelivery delivery) {
    return delivery
        .event
        .deliveriesTo(delivery.endpoint, delivery.sentAgain)
        .filter(one -> one.creator == delivery.creator)
        .count();
  }
}

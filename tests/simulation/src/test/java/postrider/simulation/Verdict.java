package postrider.simulation;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import postrider.testing.Rig;

/** Compares what exists with what should, once all has settled. */
record Verdict(Rig rig, Fate fate, Model model, Ledger ledger) {
  void checkSettled() {
    for (String key : model.accepted) {
      fate.check(
          model.stored.containsKey(key) || !model.isLive(model.published.get(key).project()),
          "an accepted event is stored",
          key);
    }
    model.stored.values().forEach(event -> event.fannedOutBy(fate.now()));
    model.liveProjects().flatMap(model::eventsOf).forEach(this::checkDeliveries);
    ledger
        .rows("CONTROL")
        .filter(
            row ->
                row.text("id").startsWith("job_")
                    && !row.text("task").matches(".*(renew|upgrade).*"))
        .forEach(
            job ->
                fate.check(
                    job.number("processed") <= model.workOfJobs.getOrDefault(job.text("id"), 0L),
                    "a job counts only its own work",
                    job.text("id")));
    model.liveEndpoints().forEach(this::checkEndpoint);
    model
        .liveProjects()
        .flatMap(model::eventsOf)
        .filter(event -> event.isErased() && !(event.expired && isExpiring()))
        .forEach(this::checkErased);
    model.owed.forEach(Runnable::run);
    model.owed.clear();
  }

  /** Reads the tables themselves, which also shows that the ledger has missed no write. */
  void checkTables() {
    for (String table : World.TABLES) {
      List<Item> rows = World.rows(rig, table);
      fate.check(
          !Ledger.TABLES.contains(table)
              || Set.copyOf(rows).equals(ledger.rows(table).collect(Collectors.toSet())),
          "the simulation sees every write",
          table);
      for (String project : model.erased.keySet()) {
        rows.forEach(
            row ->
                fate.check(
                    !row.toString().contains(project),
                    "nothing is left of an erased project",
                    row.key()));
      }
    }
  }

  private void checkEndpoint(KnownEndpoint endpoint) {
    List<String> turns =
        model
            .eventsOf(endpoint.project)
            .filter(
                event ->
                    event.type.matches(".*\\.(failing|healthy)")
                        && event.head.contains(endpoint.id))
            .map(event -> event.type)
            .toList();
    fate.check(
        turns.equals(
            IntStream.range(0, endpoint.turns)
                .mapToObj(i -> i % 2 == 0 ? "webhook_endpoint.failing" : "webhook_endpoint.healthy")
                .toList()),
        "each turn of health is announced once",
        endpoint);
    if (endpoint.mayBeDeleted()) {
      fate.check(
          model.deliveries.values().stream()
                  .noneMatch(one -> one.endpoint.equals(endpoint.id) && one.isUnfinished())
              && ledger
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
          .flatMap(ledger::rows)
          .filter(row -> row.text("sk").contains(endpoint.id.substring("ep_".length())))
          .forEach(
              row ->
                  fate.check(
                      !row.values().containsKey("body")
                          && !row.text("options").matches(".*\"(filter|template)\":.*"),
                      "no filter, template or reply is left of a deleted endpoint",
                      endpoint));
    }
  }

  /** A message that still has its payload, or a job that is yet to see to what is left of one. */
  Optional<String> payloadLeft() {
    return model
        .liveProjects()
        .flatMap(model::eventsOf)
        .filter(event -> event.isMessage && !event.deleted && (!event.isErased() || isExpiring()))
        .map(event -> "the payload of " + event)
        .findFirst();
  }

  private boolean isExpiring() {
    return ledger.rows("CONTROL").anyMatch(row -> row.text("id").startsWith("expire_"));
  }

  private void checkErased(KnownEvent event) {
    fate.check(
        event.deliveries.stream().noneMatch(KnownDelivery::isUnfinished)
            && ledger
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
    // Of more than five that want a service event, only the one that it is about is sure of it.
    boolean crowded =
        event.isService() && endpoints.stream().filter(one -> one.mayGet(event)).count() > 5;
    for (KnownEndpoint endpoint : endpoints) {
      if (crowded && !event.head.contains(endpoint.id.substring("ep_".length()))) {
        continue;
      }
      // A deleted endpoint's filters go with it, a little later.
      if (endpoint.mayBeDeleted()
          && endpoint.deletingFrom <= event.fannedOutBy
          && endpoint.filter.during(event.sent).anyMatch(text -> !text.isEmpty())) {
        continue;
      }
      // One that a later replay or repair happened to make was lost all the same.
      fate.check(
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
      fate.check(
          endpoints.stream()
              .anyMatch(one -> one.id.equals(delivery.endpoint) && isEligible(delivery, one)),
          "only eligible deliveries exist",
          delivery);
      fate.check(
          model.announcements("webhook_delivery.failed", delivery)
              == (event.isService() ? 0 : delivery.timesAnnounced),
          "each failure is announced once",
          delivery);
    }
  }

  private boolean isEligible(KnownDelivery delivery, KnownEndpoint endpoint) {
    KnownEvent event = delivery.event;
    if (delivery.creator == Lambda.Kind.API) {
      long asked =
          model.sendings.stream()
              .filter(one -> one.event() == event && one.endpoint() == endpoint)
              .filter(one -> (one.after() != null) == delivery.sentAgain)
              .count();
      return endpoint.mayWant(event, delivery.creation) && madeAlike(delivery) <= asked;
    }
    List<Model.Replay> replays =
        model.replays.stream()
            .filter(replay -> delivery.creator == Lambda.Kind.JOB && replay.endpoint() == endpoint)
            .filter(replay -> replay.mayCover().test(event))
            .toList();
    boolean replayed = !replays.isEmpty() && endpoint.mayWant(event, delivery.creation);
    return delivery.sentAgain
        ? replayed
            && madeAlike(delivery)
                <= replays.stream().filter(Model.Replay::includeDelivered).count()
        : replayed || endpoint.mayGet(event);
  }

  private static long madeAlike(KnownDelivery delivery) {
    return delivery
        .event
        .deliveriesTo(delivery.endpoint, delivery.sentAgain)
        .filter(one -> one.creator == delivery.creator)
        .count();
  }
}

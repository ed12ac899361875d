package postrider.simulation;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import postrider.core.json.Json;

/**
 * Simulates users who erase one event or all events of a resource, and checks what the replies
 * promise.
 */
record Erasers(SimulationContext sim, ApiClient api, Model model) {
  void act() {
    String project = sim.anyOf(model.liveProjects()).orElseThrow();
    if (sim.chance(0.3)) {
      eraseResource(project, "person" + sim.between(1, 3));
      return;
    }
    // Prefer an event that is still being delivered.
    boolean unfinished = sim.chance(0.7);
    sim.anyOf(
            model
                .eventsOf(project)
                .filter(
                    event ->
                        !event.isServiceEvent()
                            && (!unfinished
                                || event.deliveries.isEmpty()
                                || event.deliveries.stream()
                                    .anyMatch(KnownDelivery::isUnfinished))))
        .ifPresent(this::erase);
  }

  private void erase(KnownEvent event) {
    event.mayBeErased = true;
    if (api.call("DELETE", "/projects/" + event.project + "/events/" + event.id).status() == 204) {
      checkErased(event);
    }
  }

  private void eraseResource(String project, String resource) {
    List<KnownEvent> own =
        model
            .eventsOf(project)
            .filter(event -> event.header.contains('"' + resource + '"'))
            .toList();
    // These events are still in the outbox or the ingest queue.
    List<String> waiting =
        model.published.values().stream()
            .filter(event -> event.project().equals(project) && resource.equals(event.resource()))
            .map(Model.Publication::key)
            .filter(key -> model.accepted.contains(key) && !model.stored.containsKey(key))
            .toList();
    model.resourceErasedAt.put(project + "#" + resource, Long.MAX_VALUE);
    int status =
        api.post("/projects/" + project + "/erasures", Json.object().put("resourceId", resource))
            .status();
    model.resourceErasedAt.put(project + "#" + resource, sim.now());
    if (status == 202) {
      Stream.concat(own.stream().map(KnownEvent::toString), waiting.stream())
          .forEach(key -> model.coveredAt.putIfAbsent(key, sim.now()));
      model.pendingChecks.add(() -> own.forEach(this::checkErased));
      model.pendingChecks.add(
          () ->
              waiting.stream()
                  .filter(model.coveredAt::containsKey)
                  .map(model.stored::get)
                  .filter(Objects::nonNull)
                  .forEach(this::checkErased));
    }
  }

  private void checkErased(KnownEvent event) {
    sim.check(
        event.isErased() || event.deleted || !model.isLive(event.project),
        "an erasure misses no event",
        event);
  }
}

package postrider.simulation;

import java.util.ArrayList;
import java.util.List;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.runtime.json.Fields;
import postrider.testing.Receiver;

/**
 * Simulates customers who pull their deliveries, and sometimes die before they acknowledge them.
 */
record Pullers(SimulationContext sim, ApiClient api, Model model, Receivers receivers) {
  void act() {
    sim.anyOf(model.liveEndpoints().filter(endpoint -> endpoint.pulled)).ifPresent(this::pull);
  }

  /** Returns whether any delivery was pulled. */
  boolean pullAll() {
    return model.liveEndpoints().filter(endpoint -> endpoint.pulled).toList().stream()
            .filter(this::pull)
            .count()
        > 0;
  }

  private boolean pull(KnownEndpoint endpoint) {
    long start = sim.now();
    Answer answer =
        api.post(
            EndpointOwners.path(endpoint) + "/pull",
            Json.object()
                .put("limit", sim.between(1, 5))
                .put("leaseSeconds", sim.oneOf(List.of(2, 60, 1200))));
    List<Answer> items = answer.status() == 200 ? answer.items() : List.of();
    var done = new ArrayList<String>();
    for (Answer item : items) {
      KnownDelivery delivery = model.deliveries.get(item.text("deliveryId"));
      Fields headers = Fields.of(item.body()).object("headers").orElseThrow();
      receivers.checkContent(
          new Receiver.Request(
              "",
              headers.names().stream().map(name -> name + ": " + headers.text(name)).toList(),
              item.text("body")),
          endpoint,
          delivery,
          start);
      sim.check(
          endpoint.paused.during(new Span(start, sim.now())).anyMatch(paused -> !paused),
          "a paused endpoint gets nothing",
          delivery);
      sim.check(start <= delivery.event.erasedAt, "an erased event is never sent again", delivery);
      sim.check(
          !model.isCovered(delivery.event, start),
          "an erasure holds before its job has run",
          delivery);
      if (sim.faultsOff || sim.chance(0.7)) {
        delivery.acknowledged = true;
        done.add(delivery.id);
      }
    }
    if (!done.isEmpty()
        && api.post(EndpointOwners.path(endpoint) + "/ack", Json.object().put("deliveryIds", done))
                .status()
            == 204) {
      done.stream()
          .map(model.deliveries::get)
          .forEach(one -> sim.check(!one.isUnfinished(), "what is acknowledged is finished", one));
    }
    return !items.isEmpty();
  }
}

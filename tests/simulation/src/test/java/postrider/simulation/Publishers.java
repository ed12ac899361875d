package postrider.simulation;

import static postrider.simulation.SimulationContext.MINUTE;
import static postrider.simulation.SimulationContext.SECOND;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import postrider.client.Answer;
import postrider.simulation.Model.Publication;
import postrider.testing.Rig;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/**
 * Publishes in all four ways and through Svix's API, and repeats events as a client that got no
 * reply would.
 */
final class Publishers {
  private static final List<String> TYPES = List.of("invoice.paid", "invoice.sent", "user.created");

  private final Rig rig;
  private final SimulationContext sim;
  private final ApiClient api;
  private final QueuePollers queues;
  private final Model model;
  private final List<Publication> recent = new ArrayList<>();

  Publishers(Rig rig, SimulationContext sim, ApiClient api, QueuePollers queues, Model model) {
    this.rig = rig;
    this.sim = sim;
    this.api = api;
    this.queues = queues;
    this.model = model;
  }

  /** Repeating an id that has expired would rightly create a new event. */
  void forgetRecentEvents() {
    recent.clear();
  }

  void publish() {
    String project = sim.anyOf(model.liveProjects()).orElseThrow();
    sim.oneOf(
            List.<Consumer<String>>of(
                this::single, this::single, this::batch, this::outbox, this::queue, this::message))
        .accept(project);
  }

  /** Publishes events of a resource that nobody erases. */
  void publishSeries(String project, int count) {
    for (int i = 0; i < count; i++) {
      var event =
          new Publication(
              project, "e" + model.published.size(), TYPES.get(0), null, "series", null, "{}");
      model.published.put(event.key(), event);
      send(event);
    }
  }

  private void single(String project) {
    send(next(project));
  }

  private void send(Publication event) {
    answered(
        event,
        api.post("/projects/" + event.project() + "/events", "{" + fields(event) + "}").status());
  }

  /** Publishes through the Svix API, with a payload retention of an hour. */
  private void message(String project) {
    String text = sim.oneOf(List.of("é", "é", "ö"));
    var event =
        new Publication(
            project,
            "m" + model.published.size(),
            sim.oneOf(TYPES),
            null,
            null,
            null,
            "{\"s\":\"" + text + "\"}");
    model.published.put(event.key(), event);
    Answer answer =
        api.post(
            "/api/v1/app/" + project + "/msg",
            "{\"eventId\":\"%s\",\"eventType\":\"%s\",\"payloadRetentionHours\":1,\"payload\":%s}"
                .formatted(event.id(), event.type(), event.data()));
    if (answer.status() == 202) {
      String key = project + "#" + answer.text("id");
      model.published.put(key, event);
      model.accepted.add(key);
    }
    sim.check(
        answer.status() / 100 != 4 || !model.isLive(project),
        "a valid event is not refused",
        event.key());
  }

  private void batch(String project) {
    List<Publication> events =
        Stream.generate(() -> next(project)).limit(sim.between(1, 3)).toList();
    Answer answer =
        api.post(
            "/projects/" + project + "/events/batch",
            events.stream()
                .map(Publishers::fields)
                .collect(Collectors.joining("},{", "{\"events\":[{", "}]}")));
    for (int i = 0; i < events.size(); i++) {
      answered(
          events.get(i),
          answer.status() == 200
              ? answer.list("results").get(i).number("status")
              : answer.status());
    }
  }

  /** Some items are invalid, and they must delay no other item. */
  private void outbox(String project) {
    Publication event = next(project);
    boolean invalid = sim.chance(0.1);
    var item =
        Map.of(
            "projectId", AttributeValue.fromS(project),
            "id", AttributeValue.fromS(invalid ? "bad-" + event.id() : event.id()),
            "body", AttributeValue.fromS(invalid ? "{" : "{" + fields(event) + "}"));
    rig.dynamo.putItem(put -> put.tableName(rig.storage.output("OUTBOX_TABLE")).item(item));
    model.putAt.put(project + "#" + item.get("id").s(), sim.now());
    if (!invalid) {
      model.queuedAt.computeIfAbsent(event.key(), key -> new ArrayList<>()).add(sim.now());
      answered(event, 202);
    }
  }

  /** The body has no id, so the event's id comes from the message's. */
  private void queue(String project) {
    Publication event = any(project);
    model.queuedAt.computeIfAbsent(event.key(), key -> new ArrayList<>()).add(sim.now());
    queues.ingest(
        event.id(), "{\"projectId\":\"" + project + "\"," + fields(event).split(",", 2)[1] + "}");
    answered(event, 202);
  }

  private void answered(Publication event, int status) {
    if (status == 202) {
      model.accepted.add(event.key());
    }
    sim.check(
        status / 100 != 4
            || !model.isLive(event.project())
            || (status == 409 && model.stored.get(event.key()).isErased()),
        "a valid event is not refused",
        event.key());
  }

  private Publication next(String project) {
    Publication event = any(project);
    model.sentOtherwise.add(event.key());
    return event;
  }

  private Publication any(String project) {
    Optional<Publication> repeat =
        sim.anyOf(recent.stream().filter(event -> event.project().equals(project)))
            .filter(event -> sim.chance(0.2));
    if (repeat.isPresent()) {
      // If this copy is read first, it is a new event that no earlier erasure covers.
      if (!model.stored.containsKey(repeat.get().key())) {
        model.coveredAt.remove(repeat.get().key());
      }
      return repeat.get();
    }
    int number = model.published.size();
    var event =
        new Publication(
            project,
            "e" + number,
            sim.oneOf(TYPES),
            sim.chance(0.3) ? pastTime(project) : null,
            sim.chance(0.6) ? "person" + sim.between(1, 3) : null,
            sim.chance(0.6) ? sim.oneOf(List.of("eu", "us")) : null,
            "{\"n\": " + number + ".50, \"s\":\"" + sim.oneOf(List.of("é", "é", "ö")) + "\"}");
    model.published.put(event.key(), event);
    recent.add(event);
    return event;
  }

  /**
   * Often picks the millisecond at which an endpoint was created or disabled, the one before it, or
   * its whole second.
   */
  private Long pastTime(String project) {
    long moment =
        sim.anyOf(
                model
                    .liveEndpoints()
                    .filter(endpoint -> endpoint.project.equals(project))
                    .flatMap(endpoint -> Stream.of(endpoint.createdAt, endpoint.disabledAt))
                    .filter(time -> time <= sim.now()))
            .orElse(sim.now());
    return moment - sim.oneOf(List.of(0L, 0L, 1L, moment % SECOND, MINUTE));
  }

  private static String fields(Publication event) {
    return "\"id\":\"%s\",\"type\":\"%s\",%s%s%s\"data\":%s"
        .formatted(
            event.id(),
            event.type(),
            event.occurredAt() == null
                ? ""
                : "\"occurredAt\":\"" + Instant.ofEpochMilli(event.occurredAt()) + "\",",
            event.resource() == null
                ? ""
                : "\"resource\":{\"type\":\"user\",\"id\":\"" + event.resource() + "\"},",
            event.channel() == null ? "" : "\"channels\":[\"" + event.channel() + "\"],",
            event.data());
  }
}

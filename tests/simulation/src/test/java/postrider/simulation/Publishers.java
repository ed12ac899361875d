package postrider.simulation;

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
 * Publishes in all four ways and through Svix's API, and repeats itself as a client that got no
 * answer would.
 */
final class Publishers {
  private static final List<String> TYPES = List.of("invoice.paid", "invoice.sent", "user.created");

  private final Rig rig;
  private final Fate fate;
  private final Client api;
  private final QueuePollers queues;
  private final Model model;
  private final List<Publication> recent = new ArrayList<>();

  Publishers(Rig rig, Fate fate, Client api, QueuePollers queues, Model model) {
    this.rig = rig;
    this.fate = fate;
    this.api = api;
    this.queues = queues;
    this.model = model;
  }

  /** An id that has expired would rightly make a new event. */
  void forget() {
    recent.clear();
  }

  void publish() {
    String project = fate.anyOf(model.liveProjects()).orElseThrow();
    fate.oneOf(
            List.<Consumer<String>>of(
                this::single, this::single, this::batch, this::outbox, this::queue, this::message))
        .accept(project);
  }

  /** Events of a resource that nobody erases. */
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

  /** Through the Svix API, with a payload that is to be kept for an hour. */
  private void message(String project) {
    String text = fate.oneOf(List.of("é", "é", "ö"));
    var event =
        new Publication(
            project,
            "m" + model.published.size(),
            fate.oneOf(TYPES),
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
    fate.check(
        answer.status() / 100 != 4 || !model.isLive(project),
        "a valid event is not refused",
        event.key());
  }

  private void batch(String project) {
    List<Publication> events =
        Stream.generate(() -> next(project)).limit(fate.between(1, 3)).toList();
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

  /** Now and then an item is invalid, which must hold up no other. */
  private void outbox(String project) {
    Publication event = next(project);
    boolean invalid = fate.chance(0.1);
    var item =
        Map.of(
            "projectId", AttributeValue.fromS(project),
            "id", AttributeValue.fromS(invalid ? "bad-" + event.id() : event.id()),
            "body", AttributeValue.fromS(invalid ? "{" : "{" + fields(event) + "}"));
    rig.dynamo.putItem(put -> put.tableName(rig.storage.output("OUTBOX_TABLE")).item(item));
    model.putAt.put(project + "#" + item.get("id").s(), fate.now());
    if (!invalid) {
      model.queuedAt.computeIfAbsent(event.key(), key -> new ArrayList<>()).add(fate.now());
      answered(event, 202);
    }
  }

  /** The event's id is left to follow from the message's. */
  private void queue(String project) {
    Publication event = any(project);
    model.queuedAt.computeIfAbsent(event.key(), key -> new ArrayList<>()).add(fate.now());
    queues.ingest(
        event.id(), "{\"projectId\":\"" + project + "\"," + fields(event).split(",", 2)[1] + "}");
    answered(event, 202);
  }

  private void answered(Publication event, int status) {
    if (status == 202) {
      model.accepted.add(event.key());
    }
    fate.check(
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
        fate.anyOf(recent.stream().filter(event -> event.project().equals(project)))
            .filter(event -> fate.chance(0.2));
    if (repeat.isPresent()) {
      // If this sending is read first, it is a new event that no earlier erasure covers.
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
            fate.oneOf(TYPES),
            fate.chance(0.3) ? past(project) : null,
            fate.chance(0.6) ? "person" + fate.between(1, 3) : null,
            fate.chance(0.6) ? fate.oneOf(List.of("eu", "us")) : null,
            "{\"n\": " + number + ".50, \"s\":\"" + fate.oneOf(List.of("é", "é", "ö")) + "\"}");
    model.published.put(event.key(), event);
    recent.add(event);
    return event;
  }

  /**
   * Often the very millisecond at which an endpoint was created or disabled, the one before, or its
   * whole second.
   */
  private Long past(String project) {
    long moment =
        fate.anyOf(
                model
                    .liveEndpoints()
                    .filter(endpoint -> endpoint.project.equals(project))
                    .flatMap(endpoint -> Stream.of(endpoint.createdAt, endpoint.disabledAt))
                    .filter(time -> time <= fate.now()))
            .orElse(fate.now());
    return moment - fate.oneOf(List.of(0L, 0L, 1L, moment % Fate.SECOND, Fate.MINUTE));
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

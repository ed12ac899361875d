package postrider.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import postrider.client.Answer;
import postrider.client.Stop;
import postrider.core.json.Json;

@Command(
    name = "deliveries",
    description = "List deliveries, newest first, or show one with its attempts.")
public final class DeliveriesCommand implements Runnable {
  @Mixin @Nullable Remote options;

  @Parameters(paramLabel = "DELIVERY", arity = "0..1", description = "A delivery's id.")
  @Nullable String id;

  @Option(names = "--status", description = "pending, delivered or failed.")
  @Nullable String status;

  @Option(names = "--endpoint", paramLabel = "ID", description = "The endpoint's id.")
  @Nullable String endpoint;

  @Option(names = "--event", paramLabel = "ID", description = "The event's id.")
  @Nullable String event;

  @Option(names = "--type", description = "The event's type.")
  @Nullable String type;

  @Option(names = "--since", paramLabel = "TIME", description = When.HELP)
  @Nullable String since;

  @Option(names = "--until", paramLabel = "TIME", description = When.HELP)
  @Nullable String until;

  @Option(
      names = {"-n", "--limit"},
      description = "How many to list; 0 for all. Default: ${DEFAULT-VALUE}.")
  long limit = 20;

  @Override
  public void run() {
    if (limit < 0
        || (id != null
            && Stream.of(status, endpoint, event, type, since, until).anyMatch(Objects::nonNull))) {
      throw new Stop(
          Stop.USAGE,
          limit < 0
              ? "--limit must not be negative."
              : "Give a delivery's id or filters, not both.");
    }
    if (id == null) {
      list(requireNonNull(options));
    } else {
      show(requireNonNull(options), "/webhook-deliveries" + Remote.step(id));
    }
  }

  private void list(Remote remote) {
    String query =
        "?limit="
            + (limit == 0 ? 100 : Math.min(100, limit))
            + Remote.filter("status", status)
            + Remote.filter("endpointId", endpoint)
            + Remote.filter("eventId", event)
            + Remote.filter("eventType", type)
            + Remote.filter("since", When.past("--since", since))
            + Remote.filter("until", When.past("--until", until));
    Stream<Answer> deliveries =
        remote
            .api()
            .all(remote.path("/webhook-deliveries" + query))
            .limit(limit == 0 ? Long.MAX_VALUE : limit);
    if (remote.json) {
      deliveries.forEach(delivery -> remote.terminal.printJson(delivery.body()));
      return;
    }
    var names = new HashMap<String, String>();
    var rows =
        new ArrayList<>(
            List.of(List.of("DELIVERY", "TYPE", "ENDPOINT", "STATUS", "ATTEMPTS", "LAST")));
    deliveries.forEach(
        delivery ->
            rows.add(
                List.of(
                    delivery.text("id"),
                    delivery.text("eventType"),
                    names.computeIfAbsent(
                        delivery.text("endpointId"), known -> nameOf(remote, known)),
                    delivery.text("status"),
                    delivery.text("attemptCount"),
                    result(
                        delivery.optional("lastStatusCode"), delivery.optional("lastErrorCode")))));
    if (rows.size() == 1) {
      remote.terminal.note("No deliveries match.");
    } else {
      remote.terminal.printTable(rows);
    }
  }

  private static String nameOf(Remote remote, String id) {
    Answer endpoint = remote.api().get(remote.path("/webhook-endpoints/" + id));
    return endpoint.status() == 404 ? "(deleted)" : endpoint.ok().text("name");
  }

  private static void show(Remote remote, String path) {
    Answer delivery = remote.api().get(remote.path(path)).ok();
    List<Answer> attempts = remote.api().all(remote.path(path + "/attempts")).toList();
    if (remote.json) {
      remote.terminal.printJson(
          Json.append(
              delivery.body(),
              "attempts",
              attempts.stream().map(Answer::body).collect(Collectors.joining(",", "[", "]"))));
      return;
    }
    String next = delivery.optional("nextAttemptAt");
    remote.terminal.printTable(
        List.of(
            List.of(
                "Status",
                delivery.text("status")
                    + (next == null ? "" : ", due at " + next)
                    + orderingStatusOf(delivery)),
            List.of("Endpoint", delivery.text("endpointId")),
            // The event is the reply's last field. Cutting it from the text keeps it as it was
            // published.
            List.of(
                "Event",
                delivery
                    .body()
                    .substring(
                        delivery.body().indexOf(",\"event\":") + 9, delivery.body().length() - 1)
                    .replaceAll("[\r\n\t]", " "))));
    remote.terminal.print("");
    remote.terminal.printTable(
        Stream.concat(
                Stream.of(List.of("ATTEMPT", "STARTED", "MS", "RESULT", "DETAIL")),
                attempts.stream()
                    .map(
                        attempt ->
                            List.of(
                                attempt.text("number"),
                                attempt.text("startedAt"),
                                attempt.text("durationMs"),
                                result(
                                    attempt.optional("statusCode"), attempt.optional("errorCode")),
                                requireNonNullElse(attempt.optional("errorDetail"), ""))))
            .toList());
  }

  private static String orderingStatusOf(Answer delivery) {
    if (delivery.optional("firstInLine") != null) {
      return ", in line behind " + delivery.text("firstInLine");
    }
    return delivery.text("inLine").equals("true")
        ? "; later events of its resource wait for it"
        : "";
  }

  private static String result(@Nullable String statusCode, @Nullable String errorCode) {
    return errorCode == null || errorCode.equals("http_status")
        ? requireNonNullElse(statusCode, "")
        : errorCode;
  }
}

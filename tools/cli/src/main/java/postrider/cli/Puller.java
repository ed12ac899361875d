package postrider.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import postrider.client.Answer;
import postrider.client.Api;
import postrider.client.Stop;
import postrider.core.json.Json;
import postrider.runtime.json.Fields;

/**
 * Pulls an endpoint's deliveries for {@code listen}, and acknowledges those that its listener
 * takes.
 */
record Puller(Api api, String path, Listener listener, BooleanSupplier stopped) {
  /**
   * A delivery that the app has refused comes again after this time. Nothing is pulled while the
   * app handles one.
   */
  private static final int LEASE_SECONDS = 10;

  private static final Duration IDLE = Duration.ofMillis(500);
  private static final Duration AFTER_A_FAULT = Duration.ofSeconds(5);

  /** Returns when nobody reads what is printed any more. */
  void run() throws InterruptedException {
    while (!stopped.getAsBoolean()) {
      List<Answer> items =
          call("/pull", Json.object().put("limit", 1).put("leaseSeconds", LEASE_SECONDS))
              .map(Answer::items)
              .orElse(List.of());
      for (Answer item : items) {
        Fields given = Fields.of(item.body()).object("headers").orElseThrow();
        int status;
        try {
          status =
              listener.receive(
                  given.each(name -> List.of(given.text(name))), item.text("body").getBytes(UTF_8));
        } catch (Stop outputClosed) {
          return;
        }
        if (status / 100 == 2) {
          var unused =
              call("/ack", Json.object().put("deliveryIds", List.of(item.text("deliveryId"))));
        }
      }
      if (items.isEmpty()) {
        Thread.sleep(IDLE.toMillis());
      }
    }
  }

  /** Returns nothing after a temporary fault, such as a laptop's change of network. */
  private Optional<Answer> call(String action, Json body) throws InterruptedException {
    try {
      return Optional.of(api.post(path + action, body).ok());
    } catch (Stop stop) {
      if (stopped.getAsBoolean()) {
        return Optional.empty();
      }
      if (stop.exitCode() != Stop.UNAVAILABLE) {
        throw stop;
      }
      listener.remote().terminal.note(stop.getMessage() + " Trying again.");
      Thread.sleep(AFTER_A_FAULT.toMillis());
      return Optional.empty();
    }
  }
}

package postrider.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import postrider.dev.Home;

/** The entries of the operator's runbook that a check can point to. */
enum Runbook {
  API_ERRORS("API errors"),
  FAN_OUT_LAG("Fan-out lag"),
  QUEUE_AGE("Queue age"),
  RETRIES_STALLED("Retries stalled"),
  JOBS_STALLED("Jobs stalled"),
  FAILED_DELIVERIES("Failed deliveries"),
  SWEEPER_SILENT("Sweeper silent");

  private static final String PAGE = "docs/operate.md";

  private final String heading;

  Runbook(String heading) {
    this.heading = heading;
  }

  List<String> lines() {
    try {
      return Stream.concat(
              Stream.of("From the runbook, " + Home.file(PAGE) + ": " + heading),
              Files.readAllLines(Home.file(PAGE)).stream()
                  .dropWhile(line -> !line.equals("### " + heading))
                  .skip(1)
                  .takeWhile(line -> !line.startsWith("#")))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

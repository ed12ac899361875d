package postrider.cli.stack;

import io.micronaut.context.ApplicationContext;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import postrider.cli.Terminal;
import postrider.client.Stop;
import postrider.maintenance.Inputs;
import postrider.maintenance.Restore;
import postrider.maintenance.SourceTables;
import software.amazon.awssdk.services.lambda.LambdaClient;

@Command(
    name = "restore",
    description = {
      "Fill a new stack from the tables of a deleted one, or from tables restored to a point in time.",
      "It uses your AWS credentials, and can be stopped and run again."
    })
public final class RestoreCommand implements Callable<Integer> {
  @Option(names = "--stack", required = true, paramLabel = "NAME", description = Stack.OPTION)
  String name = "";

  @Option(
      names = "--from",
      required = true,
      paramLabel = "PREFIX",
      description =
          "How the four tables' names begin. They go on with control, events, deliveries and outbox.")
  String from = "";

  @Option(
      names = "--ingest-queue",
      paramLabel = "URL",
      description = "The old stack's, if its name does not begin with --from.")
  @Nullable String ingestQueue;

  @Option(names = "--rejected-queue", paramLabel = "URL", description = "Likewise.")
  @Nullable String rejectedQueue;

  private final Terminal terminal;

  public RestoreCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    try (var stack = new Stack(name, terminal.environment())) {
      ApplicationContext beans = stack.beans();
      Restore restore = beans.getBean(Restore.class);
      SourceTables old = restore.find(from);
      old.stream().ifPresent(stream -> requireUnused(stack, stream));
      terminal.note("From " + String.join(", ", old.tables()) + ".");
      boolean copied;
      int hidden;
      try (var progress = new Progress(terminal)) {
        copied =
            restore.copy(
                old,
                progress,
                job ->
                    terminal.note(
                        "The repair " + job.id() + " will look for events that have no delivery."));
        Inputs inputs = beans.getBean(Inputs.class);
        inputs.moveOutbox(old, count -> progress.accept("outbox items", count));
        hidden =
            move(inputs, "ingest", Optional.ofNullable(ingestQueue).or(old::ingestQueue), progress)
                + move(
                    inputs,
                    "rejected",
                    Optional.ofNullable(rejectedQueue).or(old::rejectedQueue),
                    progress);
      }
      if (hidden > 0) {
        throw new Stop(
            Stop.UNAVAILABLE,
            "The tables are restored, but the old queues may still hide "
                + hidden
                + " messages. Run this again in 6 minutes.");
      }
      terminal.print(
          copied
              ? "Restored. Point your publishers at "
                  + stack.url()
                  + ", and then run this once more."
              : "The tables had been restored already.");
      return 0;
    }
  }

  private static void requireUnused(Stack stack, String stream) {
    if (!stack
        .client(LambdaClient.builder())
        .listEventSourceMappings(list -> list.eventSourceArn(stream))
        .eventSourceMappings()
        .isEmpty()) {
      throw new Stop(
          "A stack still runs on those tables, and both would send. Delete it first, with sam delete: its tables stay.");
    }
  }

  /** Moves a queue's messages, and returns how many are still invisible there. */
  private int move(Inputs inputs, String kind, Optional<String> queue, Progress progress) {
    if (queue.isEmpty()) {
      terminal.print(
          "WARNING  No "
              + kind
              + " queue's name begins like that. If the old stack's holds messages, run this again with --"
              + kind
              + "-queue.");
    }
    return queue
        .map(
            url ->
                inputs.moveQueue(
                    url,
                    kind.toUpperCase(Locale.ROOT),
                    count -> progress.accept("messages of the " + kind + " queue", count)))
        .orElse(0);
  }
}

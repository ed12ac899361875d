package postrider.dev;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import postrider.client.Stop;
import postrider.core.Period;
import postrider.core.job.Task;
import postrider.dev.emulator.Emulator;
import postrider.dev.emulator.MiniStack;
import postrider.dev.emulator.Storage;
import postrider.dev.run.Checkpoints;
import postrider.dev.run.Handlers;
import postrider.dev.run.Runner;
import postrider.runtime.settings.Mode;
import postrider.runtime.settings.Settings;
import postrider.runtime.settings.Variables;
import postrider.service.job.Jobs;

@Command(
    name = "dev",
    description = "Run Postrider on this machine until Ctrl-C. POSTRIDER_* variables configure it.")
public final class DevCommand implements Callable<Integer> {
  @Option(
      names = "--strict",
      description = "Apply the deployed rules: HTTPS, and public or allowed addresses only.")
  boolean strict;

  @Option(
      names = "--bind",
      paramLabel = "ADDRESS",
      description =
          "Listen at this address, such as 0.0.0.0 in a container. The port is POSTRIDER_PORT. Default: 127.0.0.1.")
  InetAddress bind = InetAddress.getLoopbackAddress();

  @Override
  public Integer call() throws IOException, InterruptedException {
    var environment = new Variables(System.getenv());
    Map<String, String> variables =
        LocalVariables.from(environment, strict ? Mode.STRICT : Mode.LOCAL);
    int port = environment.integer("POSTRIDER_PORT", 8080, 0, 65_535);
    Optional<String> adminKey = LocalVariables.adminKey(environment);

    try (Cleanup cleanup = Cleanup.alsoAtExit()) {
      DataFolder data =
          cleanup.add(
              DataFolder.open(Path.of(environment.get("POSTRIDER_DATA_DIR").orElse(".postrider"))));
      var drained = new AtomicBoolean();
      // This runs after the emulator has saved. If saving fails, the older save may still need its
      // repair.
      cleanup.add(
          () -> {
            if (drained.get() && !cleanup.hasFailed()) {
              data.markStopped();
            }
          });
      Optional<Emulator> running = Emulator.running(environment);
      CompletableFuture<?> emulatorEnded = new CompletableFuture<>();
      Storage storage;
      if (running.isPresent()) {
        storage = Storage.deploy(running.get(), data.stackName());
      } else {
        // Without IAM, any role could be assumed without its external id, so every role would be
        // refused.
        boolean iam = Settings.from(new Variables(variables)).awsDestinations();
        MiniStack emulator = cleanup.add(MiniStack.keepingStateIn(data.path(), iam));
        emulatorEnded = emulator.ended();
        storage = Storage.deploy(emulator.emulator(), "postrider");
      }
      adminKey.ifPresent(storage::setAdminKey);
      Instant now = Instant.now();
      var repaired = new AtomicBoolean();
      Optional<Instant> killedSince = data.markRunning(now);
      var checkpoints = Checkpoints.load(data.checkpoints());
      // Our own emulator saves no streams.
      if (running.isPresent()) {
        cleanup.add(() -> checkpoints.save(data.checkpoints()));
      }
      Runner runner =
          Runner.start(
              storage,
              () -> Handlers.start(storage, variables),
              new InetSocketAddress(bind, port),
              checkpoints);
      cleanup.add(
          () -> {
            runner.close();
            drained.set(repaired.get() && runner.isDrained());
          });
      killedSince.ifPresent(
          since ->
              runner
                  .handlers()
                  .beans()
                  .getBean(Jobs.class)
                  .start(null, new Task.Repair(new Period(since.minusSeconds(1), now))));
      repaired.set(true);
      printReady(
          runner.url(),
          storage,
          running.isPresent() ? "in the emulator below" : data.path().toString());
      emulatorEnded.join();
      if (!cleanup.isClosed()) {
        throw new Stop("The emulator has stopped. Its log is in " + data.path() + ".");
      }
      return 0;
    }
  }

  private static void printReady(URI url, Storage storage, String data) {
    String adminKey = storage.adminKey();
    System.out.printf(
        """

        Postrider is ready. Ctrl-C stops it.

          URL        %1$s
          Console    %1$s/console
          Admin key  %2$s
          Data       %3$s
          Emulator   %6$s
          Outbox     %7$s
          Queue      %8$s

          export POSTRIDER_URL=%1$s POSTRIDER_KEY=%4$s
          curl %1$s/projects -H %5$s -d '{"name":"Acme"}'

        """,
        url,
        adminKey,
        data,
        shellWord(adminKey),
        shellWord("Authorization: Bearer " + adminKey),
        storage.emulator().endpoint(),
        storage.output("OUTBOX_TABLE"),
        // A saved URL has the port of the emulator that made it.
        storage
            .emulator()
            .endpoint()
            .resolve(URI.create(storage.output("INGEST_QUEUE")).getPath()));
  }

  private static String shellWord(String text) {
    return text.matches("[\\w-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }
}

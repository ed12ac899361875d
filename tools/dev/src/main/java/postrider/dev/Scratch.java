package postrider.dev;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import postrider.dev.emulator.Emulator;
import postrider.dev.emulator.MiniStack;
import postrider.dev.emulator.Storage;
import postrider.runtime.settings.Variables;

/** Storage for a command that leaves nothing behind. */
public final class Scratch {
  private Scratch() {}

  /** Uses the emulator at {@code AWS_ENDPOINT_URL}, or else starts one. */
  public static Storage storage(Cleanup cleanup, Variables environment)
      throws IOException, InterruptedException {
    Optional<Emulator> running = Emulator.running(environment);
    if (running.isEmpty()) {
      return storage(cleanup);
    }
    Storage storage = Storage.temporary(running.get(), "postrider-demo-");
    cleanup.add(storage::delete);
    return storage;
  }

  /** Starts an emulator, which the cleanup stops. */
  public static Storage storage(Cleanup cleanup) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("postrider");
    cleanup.add(() -> delete(folder));
    return Storage.deploy(cleanup.add(MiniStack.loggingTo(folder)).emulator(), "scratch");
  }

  private static void delete(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}

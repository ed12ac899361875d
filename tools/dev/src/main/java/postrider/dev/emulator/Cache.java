package postrider.dev.emulator;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import postrider.runtime.settings.Variables;

/** The user's cache folder, which all checkouts share. */
public final class Cache {
  private Cache() {}

  public static Path folder() throws IOException {
    String home = requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home"));
    return Files.createDirectories(
        new Variables(System.getenv())
            .get("XDG_CACHE_HOME")
            .map(Path::of)
            .orElse(Path.of(home, ".cache"))
            .resolve("postrider"));
  }

  /** Waits until no other process works on this entry. Closing the result releases the lock. */
  public static FileChannel lock(String entry) throws IOException {
    FileChannel lock =
        FileChannel.open(
            folder().resolve(entry + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    lock.lock();
    return lock;
  }
}

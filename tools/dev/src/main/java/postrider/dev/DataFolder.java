package postrider.dev;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.Optional;
import postrider.client.Stop;
import postrider.core.Bytes;
import postrider.runtime.settings.BadSetting;

/** The folder in which one local instance keeps its data. It is locked while the instance runs. */
record DataFolder(Path path, FileChannel lock) implements AutoCloseable {
  static DataFolder open(Path folder) {
    try {
      Path path =
          Files.createDirectories(
                  folder.toAbsolutePath(),
                  PosixFilePermissions.asFileAttribute(
                      PosixFilePermissions.fromString("rwx------")))
              .toRealPath();
      FileChannel lock =
          FileChannel.open(
              path.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (lock.tryLock() == null) {
        lock.close();
        throw new BadSetting(
            "POSTRIDER_DATA_DIR",
            "is "
                + path
                + ", which another Postrider is using: stop that one, or name another folder");
      }
      return new DataFolder(path, lock);
    } catch (IOException e) {
      throw new BadSetting(
          "POSTRIDER_DATA_DIR",
          "must name a folder that can be written, and "
              + folder
              + " is none ("
              + Stop.reason(e)
              + ")");
    }
  }

  /**
   * Records that an instance is running. If an earlier one never stopped cleanly, returns when it
   * started. The stream records that such a run left unread are gone, since the emulator does not
   * save them.
   */
  Optional<Instant> markRunning(Instant now) throws IOException {
    Path mark = path.resolve("running");
    if (Files.exists(mark)) {
      return Optional.of(Files.getLastModifiedTime(mark).toInstant());
    }
    Files.setLastModifiedTime(Files.createFile(mark), FileTime.from(now));
    return Optional.empty();
  }

  void markStopped() throws IOException {
    Files.deleteIfExists(path.resolve("running"));
  }

  Path checkpoints() {
    return path.resolve("checkpoints.properties");
  }

  /** In an emulator that is not our own, each data folder has its own stack. */
  String stackName() {
    return "postrider-" + Bytes.hash(path.toString()).substring(0, 8);
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}

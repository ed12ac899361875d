package postrider.dev.run;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;

/**
 * How far each function has read its stream. Lambda keeps this for a deployed one. An emulator that
 * outlives a run keeps its streams, and the next run must not handle a day's records again.
 */
public final class Checkpoints {
  private final Map<String, Map<String, String>> byFunction = new ConcurrentHashMap<>();

  /** Loads the checkpoints that were saved in the file, if there is one. */
  public static Checkpoints load(Path file) throws IOException {
    var checkpoints = new Checkpoints();
    if (Files.exists(file)) {
      var saved = new Properties();
      try (var reader = Files.newBufferedReader(file)) {
        saved.load(reader);
      }
      for (String name : saved.stringPropertyNames()) {
        String[] parts = name.split("/", 2);
        checkpoints.of(parts[0]).put(parts[parts.length - 1], saved.getProperty(name));
      }
    }
    return checkpoints;
  }

  public void save(Path file) throws IOException {
    var all = new Properties();
    byFunction.forEach(
        (function, shards) ->
            shards.forEach((shard, number) -> all.setProperty(function + "/" + shard, number)));
    try (var writer = Files.newBufferedWriter(file)) {
      all.store(writer, null);
    }
  }

  Map<String, String> of(String function) {
    return byFunction.computeIfAbsent(function, unused -> new ConcurrentHashMap<>());
  }
}

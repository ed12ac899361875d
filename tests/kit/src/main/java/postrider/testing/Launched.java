package postrider.testing;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import postrider.client.Api;
import postrider.dev.Home;

/** {@code ./postrider} as a process of its own, on the classes that are being tested. */
public final class Launched implements AutoCloseable {
  private final Program program;

  /** Variables are pairs of full names and values. By default the process takes any free port. */
  public static Launched dev(Path data, String... variables) {
    return start(List.of("dev"), data, variables);
  }

  public static Launched start(List<String> arguments, Path data, String... variables) {
    return Unchecked.get(() -> new Launched(arguments, data, variables));
  }

  private Launched(List<String> arguments, Path data, String... variables) throws IOException {
    List<String> command =
        Program.smallJvm(
            "-XX:TieredStopAtLevel=1",
            "-Dpostrider.home=" + Home.file(""),
            "-cp",
            System.getProperty("java.class.path"),
            "postrider.cli.Main");
    command.addAll(arguments);
    var all = new HashMap<>(Map.of("POSTRIDER_PORT", "0", "POSTRIDER_DATA_DIR", data.toString()));
    for (int i = 0; i < variables.length; i += 2) {
      all.put(variables[i], variables[i + 1]);
    }
    program = Program.start(Path.of("."), all, command);
  }

  public String output() {
    return program.output();
  }

  /** Waits until the process is ready, and returns what it printed after the label. */
  public String announced(String label) {
    Soon.holds(() -> output().contains("curl ") || !process().isAlive());
    return program.awaitOutput("(?m)^ +" + label + " +(.*)$");
  }

  public Api admin() {
    return new Api(URI.create(announced("URL"))).as(announced("Admin key"));
  }

  public Process process() {
    return program.process();
  }

  /** Waits for the process to end. */
  public int exitCode() {
    return program.exitCode();
  }

  /** Sends SIGTERM. */
  public void stop() {
    process().toHandle().destroy();
    exitCode();
  }

  /** Sends SIGKILL. */
  public void kill() {
    process().toHandle().destroyForcibly();
    exitCode();
  }

  @Override
  public void close() {
    stop();
  }
}

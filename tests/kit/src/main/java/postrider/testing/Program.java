package postrider.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A process that a test has started, and all that it has printed. */
public final class Program implements AutoCloseable {
  private final Process process;
  private final Path log;

  /** Runs a command to its end, with the folder as its home and only the given variables. */
  public static Program run(Path folder, Map<String, String> variables, List<String> command)
      throws IOException, InterruptedException {
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().keySet().retainAll(Set.of("PATH", "LD_LIBRARY_PATH"));
    builder.environment().putAll(Map.of("HOME", folder.toString(), "PYTHONUTF8", "1"));
    builder.environment().putAll(variables);
    return new Program(builder, folder).finish();
  }

  /**
   * Starts a command with these variables plus the test's own, except those that configure
   * Postrider.
   */
  public static Program start(Path folder, Map<String, String> variables, List<String> command)
      throws IOException {
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.matches("POSTRIDER_.*|WEBHOOK_.*|PORT|AWS_ENDPOINT_URL"));
    builder.environment().putAll(variables);
    return new Program(builder, Path.of("target"));
  }

  /** Starts a command as {@link #start} does and returns its output. The command must succeed. */
  public static String outputOf(Path folder, String... command)
      throws IOException, InterruptedException {
    Program program = start(folder, Map.of(), List.of(command)).finish();
    assertThat(program.exitCode()).as(program::output).isZero();
    return program.output();
  }

  /**
   * Finds the first of these programs that is installed. Each is a name on PATH or an absolute
   * path. If there is none, the test is skipped, or fails in CI.
   */
  public static Path find(String... names) {
    Optional<Path> found =
        Stream.of(names)
            .flatMap(
                name ->
                    Stream.of(System.getenv("PATH").split(File.pathSeparator))
                        .map(folder -> Path.of(folder).resolve(name)))
            .filter(Files::isExecutable)
            .findFirst();
    String missing = "This test needs " + String.join(" or ", names);
    assumeTrue(found.isPresent() || Boolean.parseBoolean(System.getenv("CI")), missing);
    return found.orElseThrow(() -> new AssertionError(missing));
  }

  /** The command for a JVM with a heap of 256 MB, to which more arguments can be added. */
  public static List<String> smallJvm(String... arguments) {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    var command = new ArrayList<>(List.of(java, "-Xmx256m", "-XX:+UseSerialGC"));
    command.addAll(List.of(arguments));
    return command;
  }

  private Program(ProcessBuilder builder, Path logFolder) throws IOException {
    log = Files.createTempFile(logFolder, "program", ".log");
    process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  public Process process() {
    return process;
  }

  public String output() {
    return Unchecked.get(() -> new String(Files.readAllBytes(log), UTF_8));
  }

  /** Waits until the process has printed a match, and returns the match's first group. */
  public String awaitOutput(String regex) {
    Pattern pattern = Pattern.compile(regex);
    Soon.holds(() -> pattern.matcher(output()).find() || !process.isAlive());
    Matcher match = pattern.matcher(output());
    assertThat(match.find()).as(this::output).isTrue();
    return match.group(1);
  }

  /** Waits for the process to end. */
  public int exitCode() {
    Soon.holds(() -> !process.isAlive());
    return process.exitValue();
  }

  /** Sends SIGKILL, so the process gets no chance to clean up. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public String toString() {
    return output();
  }

  /** Waits for the process to end, long enough for it to install packages. */
  public Program finish() throws InterruptedException {
    try {
      assertThat(process.waitFor(30, TimeUnit.MINUTES)).as("It ends: %s", this).isTrue();
      return this;
    } finally {
      close();
    }
  }
}

package postrider.dev.emulator;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import postrider.client.Stop;
import postrider.dev.Home;

/**
 * A MiniStack of our own, on a free loopback port. It stops when it is closed, or when this JVM
 * dies.
 */
public final class MiniStack implements AutoCloseable {
  private static final List<String> REQUIREMENTS = List.of("ministack==1.5.33", "cryptography");
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  private final Process process;
  private final int port;
  private final boolean saves;

  /** Its state is loaded from the folder, and saved there when it stops. */
  public static MiniStack keepingStateIn(Path folder, boolean iam)
      throws IOException, InterruptedException {
    Path saves = Files.createDirectories(folder.resolve("emulator"));
    return new MiniStack(folder, List.of(saves.toString()), false, iam);
  }

  /** It keeps nothing but its log. */
  public static MiniStack loggingTo(Path folder) throws IOException, InterruptedException {
    return new MiniStack(folder, List.of(), false, false);
  }

  /** Like {@link #loggingTo}, but it enforces every role's policies. */
  public static MiniStack enforcingIam(Path folder) throws IOException, InterruptedException {
    return new MiniStack(folder, List.of(), false, true);
  }

  /**
   * It takes SAM templates and runs their functions as a new account would: each limited by its
   * role, and at most ten at once.
   */
  public static MiniStack asAccount(Path folder) throws IOException, InterruptedException {
    return new MiniStack(folder, List.of(), true, true);
  }

  private MiniStack(Path folder, List<String> arguments, boolean account, boolean iam)
      throws IOException, InterruptedException {
    var requirements = new ArrayList<>(REQUIREMENTS);
    if (account) {
      requirements.add("aws-sam-translator==1.115.0");
    }
    Path bin = PythonPackages.install("ministack", requirements.toArray(String[]::new));
    port = freePort();
    Path log = Files.createDirectories(folder).resolve("emulator.log");
    var command =
        new ArrayList<>(
            List.of(
                bin.resolve("python").toString(),
                // No __pycache__ beside our sources, which may be read-only.
                "-B",
                Home.file("tools/dev/src/main/python/emulator.py").toString()));
    command.addAll(arguments);
    saves = !arguments.isEmpty();
    // An emulator that saves prints its own errors, so the user sees them even when this JVM is
    // gone.
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectErrorStream(!saves)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .redirectOutput(Files.write(log, new byte[0]).toFile());
    // MiniStack reads many variables with common names, and would listen on every interface.
    builder.environment().keySet().retainAll(Set.of("PATH", "HOME", "LD_LIBRARY_PATH"));
    builder
        .environment()
        .putAll(
            Map.of(
                "BIND_HOST",
                "127.0.0.1",
                "GATEWAY_PORT",
                Integer.toString(port),
                "SFTP_ENABLED",
                "0",
                "IOT_MTLS_ENABLED",
                "0",
                "LOG_LEVEL",
                "WARNING",
                "AUTH",
                Boolean.toString(iam),
                "AWS_EC2_METADATA_DISABLED",
                "true",
                "TMPDIR",
                folder.toString()));
    if (account) {
      builder
          .environment()
          .putAll(
              Map.of(
                  "LAMBDA_ACCOUNT_CONCURRENCY",
                  "10",
                  "MINISTACK_HOST",
                  "127.0.0.1",
                  "AWS_ENDPOINT_URL",
                  "http://127.0.0.1:" + port));
    }
    process = builder.start();
    long giveUp = System.nanoTime() + TIMEOUT.toNanos();
    while (!isListening()) {
      if (process.waitFor(20, TimeUnit.MILLISECONDS) || System.nanoTime() > giveUp) {
        process.destroyForcibly();
        throw new Stop("The emulator did not start. Its output is in " + log + ".");
      }
    }
  }

  public Emulator emulator() {
    return Emulator.at("http://127.0.0.1:" + port);
  }

  public CompletableFuture<?> ended() {
    return process.onExit();
  }

  /**
   * Picks a port below the ephemeral range, where another program could be given it before Python
   * has started.
   */
  public static int freePort() throws IOException {
    for (int tries = 1; ; tries++) {
      try (var free =
          new ServerSocket(
              new Random().nextInt(20_000, 32_000), 1, InetAddress.getLoopbackAddress())) {
        return free.getLocalPort();
      } catch (BindException e) {
        if (tries == 100) {
          throw e;
        }
      }
    }
  }

  private boolean isListening() {
    try (var probe = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return probe.isConnected();
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  public void close() throws IOException {
    // MiniStack does not stop the functions that it runs.
    List<ProcessHandle> functions = process.descendants().toList();
    process.getOutputStream().close();
    process
        .onExit()
        .completeOnTimeout(process, TIMEOUT.toSeconds(), TimeUnit.SECONDS)
        .join()
        .destroyForcibly();
    functions.forEach(ProcessHandle::destroyForcibly);
    if (saves && process.onExit().join().exitValue() != 0) {
      throw new Stop("The data was not saved: what changed in this run is lost.");
    }
  }
}

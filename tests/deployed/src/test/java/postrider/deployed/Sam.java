package postrider.deployed;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import postrider.dev.emulator.Emulator;
import postrider.dev.emulator.PythonPackages;
import postrider.testing.Program;

/** The SAM CLI. It sees the emulator, and nothing of this machine's own AWS settings. */
record Sam(Emulator emulator, Path folder) {
  private static final Duration TIMEOUT = Duration.ofMinutes(5);

  /** Returns the {@code bin} folder of the SAM CLI's Python environment. */
  static Path bin() throws IOException, InterruptedException {
    return PythonPackages.install("sam", "aws-sam-cli==1.170.0");
  }

  void run(Path directory, String... arguments) throws IOException, InterruptedException {
    execute(
        directory,
        Stream.concat(Stream.of(bin().resolve("sam").toString()), Stream.of(arguments)).toList());
  }

  /** Runs a line in a shell, after a set-up line that may define variables for it. */
  void runInShell(Path directory, String setUp, String line)
      throws IOException, InterruptedException {
    execute(
        directory,
        List.of("bash", "-uc", "PATH=$0:$PATH\n" + setUp + "\n" + line, bin().toString()));
  }

  private void execute(Path directory, List<String> command)
      throws IOException, InterruptedException {
    Path log = Files.createTempFile(folder, "sam-", ".log");
    var builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectInput(new File("/dev/null"))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().keySet().retainAll(Set.of("PATH", "LD_LIBRARY_PATH"));
    builder.environment().putAll(variables());
    Process process = builder.start();
    try {
      boolean passed =
          process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS) && process.exitValue() == 0;
      assertThat(passed).withFailMessage("%s failed:%n%s", command, Files.readString(log)).isTrue();
    } finally {
      process.destroyForcibly();
    }
  }

  /** Calls a function as a schedule would, with the SAM CLI's boto3, and returns its reply. */
  String invoke(String arn, String input) throws IOException, InterruptedException {
    String script =
        """
        import boto3, sys
        reply = boto3.client("lambda").invoke(FunctionName=sys.argv[1], Payload=sys.argv[2])
        print(reply["Payload"].read().decode())
        """;
    String python = bin().resolve("python").toString();
    return Program.run(folder, variables(), List.of(python, "-c", script, arn, input)).output();
  }

  Map<String, String> variables() {
    return Map.of(
        "HOME", folder.toString(),
        "AWS_ENDPOINT_URL", emulator.endpoint().toString(),
        "AWS_DEFAULT_REGION", Emulator.REGION.id(),
        "AWS_ACCESS_KEY_ID", "test",
        "AWS_SECRET_ACCESS_KEY", "test",
        "AWS_EC2_METADATA_DISABLED", "true",
        "SAM_CLI_TELEMETRY", "0");
  }
}

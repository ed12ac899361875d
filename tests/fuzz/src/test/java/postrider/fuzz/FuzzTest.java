package postrider.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.testing.Program;

/**
 * Runs each target in a JVM of its own, for a fixed number of inputs from a fixed seed. With {@code
 * -Dpostrider.fuzz.seconds}, it runs each for that long from a new seed.
 */
class FuzzTest {
  private static final Integer SECONDS = Integer.getInteger("postrider.fuzz.seconds");

  @TempDir Path folder;

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "postrider.fuzz.DestinationTarget, 10000",
    "postrider.fuzz.TimesTarget, 10000",
    "postrider.fuzz.RetryAfterTarget, 5000",
    "postrider.store.list.CursorTarget, 5000",
    "postrider.fuzz.PublishTarget, 10000",
    "postrider.fuzz.EndpointTarget, 10000",
    "postrider.cli.JsonValuesTarget, 5000"
  })
  void noInputBreaksAProperty(Class<?> target, int runs) throws Exception {
    Path corpus = Files.createDirectory(folder.resolve("corpus"));
    List<?> seeds = (List<?>) target.getField("SEEDS").get(null);
    for (int i = 0; i < seeds.size(); i++) {
      Files.writeString(corpus.resolve("seed" + i), seeds.get(i).toString());
    }
    List<String> command =
        Program.smallJvm(
            "-XX:TieredStopAtLevel=" + (SECONDS == null ? 1 : 4),
            "-Djava.io.tmpdir=" + folder,
            "-javaagent:" + agent(),
            "-cp",
            classPath(target),
            "com.code_intelligence.jazzer.Jazzer",
            "--target_class=" + target.getName(),
            "--instrumentation_includes=postrider.**:com.fasterxml.jackson.core.json.**",
            "--custom_hook_includes=postrider.**",
            "--mutator_framework=false",
            "-use_value_profile=1",
            "-max_len=1000",
            "-reload=0",
            "-verbosity=0",
            "-print_final_stats=1",
            corpus.toString());
    command.addAll(
        SECONDS == null
            ? List.of("-seed=1", "-runs=" + runs)
            : List.of("-max_total_time=" + SECONDS, "-timeout=30"));

    Program jazzer = Program.run(folder, Map.of(), command);

    assertThat(jazzer.exitCode()).as(jazzer.output()).isZero();
    try (Stream<Path> inputs = Files.list(corpus)) {
      assertThat(inputs).as("inputs that reached new code").hasSizeGreaterThan(seeds.size());
    }
    jazzer
        .output()
        .lines()
        .filter(line -> line.startsWith("stat::number_of_executed_units"))
        .forEach(line -> System.out.println(target.getSimpleName() + " " + line));
  }

  /**
   * Keeps only what the target uses, since Jazzer takes seconds to scan the rest. The endpoint's
   * target starts the real beans, and so needs it all.
   */
  private static String classPath(Class<?> target) {
    String used =
        target == EndpointTarget.class
            ? ".*"
            : ".*(classes|/(postrider|jazzer|assertj|gson|jackson|jakarta.validation|jspecify)-[^/]*)";
    return Stream.of(System.getProperty("java.class.path").split(":", -1))
        .filter(entry -> entry.matches(used))
        .collect(Collectors.joining(":"));
  }

  /**
   * Without this agent, Jazzer would start a second JVM that attaches to the first through a
   * socket.
   */
  private Path agent() throws IOException {
    var manifest = new Manifest();
    var attributes = manifest.getMainAttributes();
    attributes.putValue("Manifest-Version", "1.0");
    attributes.putValue(
        "Premain-Class", "com.code_intelligence.jazzer.third_party.net.bytebuddy.agent.Installer");
    attributes.putValue("Can-Retransform-Classes", "true");
    Path jar = folder.resolve("agent.jar");
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    return jar;
  }
}

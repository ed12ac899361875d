package postrider.deployed;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import postrider.alerts.AlertHandler;
import postrider.api.ApiHandler;
import postrider.dev.Home;
import postrider.fanout.FanOutHandler;
import postrider.ingest.QueueHandler;
import postrider.jobs.JobHandler;
import postrider.sender.SenderHandler;
import postrider.sweeper.SweeperHandler;
import postrider.testing.Receiver;
import postrider.testing.Rig;

/**
 * Times each packaged function under AWS's runtime interface client, from the start of its process
 * to its answer to a real event. It runs only on request; docs/cost.md has the command.
 */
class StartUpMeasurement {
  private static final int RUNS = 3;

  /** The event is made anew for each run, with data of the given size. */
  private record Subject(
      String module, String handler, IntFunction<String> event, String success) {}

  @AutoClose final Rig rig = Rig.start("MODE", "local");
  @AutoClose final Receiver receiver = Receiver.plain();
  @TempDir Path folder;

  @Test
  void measure() throws Exception {
    var events = new LambdaEvents(rig, receiver);
    String none = "\"batchItemFailures\":[]";
    var empty = new Subject("empty", EmptyFunction.class.getName(), size -> "{}", "\"\"");
    List<Subject> subjects =
        List.of(
            empty,
            new Subject("api", ApiHandler.class.getName(), events::apiCall, "\"statusCode\":202"),
            new Subject("fanout", FanOutHandler.class.getName(), events::newEvents, none),
            new Subject("sender", SenderHandler.class.getName(), events::deliveryMessages, none),
            new Subject("sweeper", SweeperHandler.class.getName(), size -> "{}", ""),
            new Subject("jobs", JobHandler.class.getName(), events::jobMessage, none),
            new Subject("ingest", QueueHandler.class.getName(), events::ingestMessages, none),
            new Subject("alerts", AlertHandler.class.getName(), events::alerts, none));

    var cold = new HashMap<Subject, List<Long>>();
    var primed = new HashMap<Subject, List<Long>>();
    var peak = new HashMap<Subject, Long>();
    for (int run = 0; run < RUNS; run++) {
      for (Subject subject : subjects) {
        String event = subject.event().apply(10);
        try (var function = start(subject, "on-demand")) {
          cold.computeIfAbsent(subject, first -> new ArrayList<>())
              .add(invoke(function, subject, event).answered());
          for (int large = 0; run == 0 && large < 3; large++) {
            invoke(function, subject, subject.event().apply(260_000));
            peak.put(subject, function.peakMegabytes());
          }
        }
        event = subject.event().apply(10);
        // With the trailing space, our code still primes, but the runtime client does not wait for
        // a snapshot.
        try (var function = start(subject, "snap-start ")) {
          RuntimeApi.Timing timing = invoke(function, subject, event);
          primed
              .computeIfAbsent(subject, first -> new ArrayList<>())
              .add(timing.answered() - timing.ready());
        }
      }
    }

    var report =
        new StringBuilder(
            "function  start to first answer  against empty  first call once primed  peak memory\n");
    subjects.forEach(
        subject ->
            report.append(
                "%-9s %18d ms %14.1f %20d ms %9d MB%n"
                    .formatted(
                        subject.module(),
                        median(cold.get(subject)),
                        median(cold.get(subject)) / (double) median(cold.get(empty)),
                        median(primed.get(subject)),
                        peak.get(subject))));
    Files.writeString(Path.of("target/start-up.txt"), report);
  }

  private static RuntimeApi.Timing invoke(RuntimeApi function, Subject subject, String event)
      throws InterruptedException {
    RuntimeApi.Timing timing = function.invoke(event);
    assertThat(timing.answer()).doesNotStartWith("error").contains(subject.success());
    return timing;
  }

  private RuntimeApi start(Subject subject, String initialization) throws IOException {
    var variables = new HashMap<>(rig.storage.variables());
    variables.putAll(
        Map.of(
            "POSTRIDER_MODE",
            "local",
            "POSTRIDER_OPERATOR_EVENT_BUS",
            "default",
            "AWS_LAMBDA_INITIALIZATION_TYPE",
            initialization));
    return new RuntimeApi(
        unpacked(subject.module()) + ":" + unpacked(subject.module()) + "/*",
        subject.handler(),
        variables);
  }

  /**
   * The empty function gets the jars that Micronaut's own starter would give it, out of the API's
   * zip.
   */
  private Path unpacked(String module) throws IOException {
    Path lib = folder.resolve(module);
    if (Files.exists(lib)) {
      return lib;
    }
    boolean empty = module.equals("empty");
    Path own = Files.createDirectories(lib.resolve("postrider/deployed"));
    Files.copy(
        Path.of("target/test-classes/postrider/deployed/EmptyFunction.class"),
        own.resolve("EmptyFunction.class"));
    try (FileSystem zip =
            FileSystems.newFileSystem(
                Home.file("functions/" + (empty ? "api" : module) + "/target/function.zip"));
        Stream<Path> jars = Files.list(zip.getPath("lib"))) {
      for (Path jar : jars.toList()) {
        String name = jar.getFileName().toString();
        if (!empty
            || name.matches(
                "(micronaut-(inject|core|core-reactive|context|aop|function|function-aws|json-core|jackson-core|serde-\\w+)|jackson-\\w+|jakarta\\.\\w+-api|slf4j-api|logback-\\w+|reactive-streams|utils-lite|aws-lambda-java-core)-[\\d.]+jar")) {
          Files.copy(jar, lib.resolve(name));
        }
      }
    }
    Files.writeString(
        lib.resolve("logback.xml"), "<configuration><root level=\"warn\"/></configuration>");
    return lib;
  }

  private static long median(List<Long> values) {
    return values.stream().sorted().toList().get(values.size() / 2);
  }
}

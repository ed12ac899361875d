package postrider.deployed;

import static org.awaitility.Awaitility.await;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import postrider.client.Api;
import postrider.testing.Launched;
import postrider.testing.Program;
import postrider.testing.Soon;

/** Runs the current {@code ./postrider dev} on a data folder that an earlier release wrote. */
class DevUpgrade {
  @TempDir Path folder;

  @AutoClose final UnfinishedWork work = new UnfinishedWork(await().atMost(Duration.ofMinutes(5)));

  private String adminKey;

  @ParameterizedTest
  @EnumSource
  void theCurrentDevFinishesWhatTheReleaseLeft(Release release) throws Exception {
    run(release, work::failDeliveries, "--strict");
    run(release, work::leaveWorkUndone);

    try (var dev =
        Launched.dev(
            folder.resolve("data"), "POSTRIDER_RETRY_SCHEDULE", UnfinishedWork.RETRY_SCHEDULE)) {
      work.assertFinishedBy(dev.admin().as(adminKey));
    }
  }

  /** Runs the release through its own launcher, and stops it cleanly. */
  private void run(Release release, Consumer<Api> use, String... options) throws Exception {
    var command = new ArrayList<>(List.of(release.built().resolve("postrider").toString(), "dev"));
    command.addAll(List.of(options));
    var variables =
        Map.of(
            "POSTRIDER_PORT",
            "0",
            "POSTRIDER_DATA_DIR",
            folder.resolve("data").toString(),
            "POSTRIDER_RETRY_SCHEDULE",
            UnfinishedWork.RETRY_SCHEDULE,
            "JAVA_TOOL_OPTIONS",
            "'-javaagent:" + InterceptorJar.write(JobDelayInterceptor.class, folder) + "'");
    try (Program dev = Program.start(folder, variables, command)) {
      adminKey = dev.awaitOutput("POSTRIDER_KEY=(\\S+)\\s");
      use.accept(new Api(URI.create(dev.awaitOutput("POSTRIDER_URL=(\\S+)"))).as(adminKey));
      dev.process().toHandle().destroy();
      Soon.holds(() -> !dev.process().isAlive());
    }
  }
}

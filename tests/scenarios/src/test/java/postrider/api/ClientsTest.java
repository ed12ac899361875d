package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.dev.Home;
import postrider.testing.LiveRig;
import postrider.testing.Program;
import postrider.testing.Receiver;

/** Runs the recipes of {@code docs/api.md} exactly as they are written. */
class ClientsTest {
  @AutoClose final LiveRig rig = new LiveRig();
  @AutoClose final Receiver receiver = Receiver.tls();
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"TypeScript, tour.ts, npm", "Python, tour.py, python3"})
  void aGeneratedClientPassesItsTypeCheckerAndMakesTheTour(String header, String tour, String tool)
      throws Exception {
    Program.find(tool);
    String recipe =
        Files.readString(Home.file("docs/api.md"))
            .split("## " + header + "\n\n```sh\n", -1)[1]
            .split("```", -1)[0];
    Files.copy(Home.file("examples/clients/" + tour), folder.resolve(tour));

    Program run =
        Program.start(
                folder,
                Map.of(
                    "POSTRIDER_URL",
                    rig.admin.url().toString(),
                    "POSTRIDER_KEY",
                    rig.storage.adminKey(),
                    "RECEIVER_URL",
                    receiver.url()),
                List.of("sh", "-ec", recipe))
            .finish();

    assertThat(run.exitCode()).as(run::output).isZero();
    String secret = run.awaitOutput("(?m)^delivered 0 ok (\\S+)$");
    assertThat(receiver.requests())
        .singleElement()
        .matches(request -> request.isSignedWith(secret) && request.body().contains("4711"));
  }
}

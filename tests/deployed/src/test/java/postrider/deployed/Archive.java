package postrider.deployed;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import postrider.api.ApiHandler;
import postrider.dev.Home;
import postrider.testing.Program;

/** The archive that users install. */
final class Archive {
  private Archive() {}

  /** Returns the new folder that contains the archive's files. */
  static Path unpackInto(Path folder) throws IOException, InterruptedException {
    String name = "postrider-" + ApiHandler.VERSION;
    Program tar =
        Program.run(
            Files.createDirectories(folder),
            Map.of(),
            List.of("tar", "xzf", Home.file("target/" + name + ".tar.gz").toString()));
    assertThat(tar.exitCode()).as(tar::output).isZero();
    return folder.resolve(name);
  }
}

package postrider.deployed;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import postrider.dev.Home;

/** The commands that docs/deploy.md prints. */
final class DeployGuide {
  private DeployGuide() {}

  /** Returns the lines that call the SAM CLI in the first code block under this heading. */
  static List<String> samCommands(String heading) throws IOException {
    List<String> commands =
        Files.readAllLines(Home.file("docs/deploy.md")).stream()
            .dropWhile(line -> !line.matches("#+ " + heading))
            .dropWhile(line -> !line.equals("```sh"))
            .takeWhile(line -> !line.equals("```"))
            .filter(line -> line.startsWith("sam "))
            .toList();
    assertThat(commands).as("the commands under %s", heading).isNotEmpty();
    return commands;
  }
}

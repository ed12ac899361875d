package postrider.deployed;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import postrider.dev.Home;

/** The commands that docs/deploy.md prints. */
final class Guide {
  private Guide() {}

  /** The lines that call the SAM CLI, in the first block of code under this heading. */
  static List<String> samCommands(String header) throws IOException {
    List<String> commands =
        Files.readAllLines(Home.file("docs/deploy.md")).stream()
            .dropWhile(line -> !line.matches("#+ " + header))
            .dropWhile(line -> !line.equals("```sh"))
            .takeWhile(line -> !line.equals("```"))
            .filter(line -> line.startsWith("sam "))
            .toList();
    assertThat(commands).as("the commands under %s", header).isNotEmpty();
    return commands;
  }
}

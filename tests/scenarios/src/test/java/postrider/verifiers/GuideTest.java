package postrider.verifiers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import postrider.core.ErrorCode;
import postrider.core.Text;
import postrider.dev.Home;
import postrider.runtime.settings.Settings;
import postrider.runtime.settings.Variables;
import postrider.testing.Rig;
import postrider.verifier.Verifier;

class GuideTest {
  /** What {@link ExamplesTest} runs, by the language that a code block names. */
  private static final Map<String, String> SOURCES =
      Map.of(
          "js", "receivers/node/example.mjs",
          "go", "receivers/go/example/main.go",
          "java", "receivers/java/src/test/java/postrider/verifier/Example.java",
          "python", "receivers/python/inbox.py");

  private final String guide;

  GuideTest() throws IOException {
    guide = Files.readString(Home.file("docs/receiving.md"));
  }

  @Test
  void theGuidesCodeIsTheCodeThatTheTestsRun() throws IOException {
    assertThat(find("(?ms)^```(\\w*)\n.*?^```$"))
        .containsOnly("http", "js", "go", "java", "python");
    for (var source : SOURCES.entrySet()) {
      assertThat(Files.readString(Home.file(source.getValue())))
          .contains(find("(?ms)^```" + source.getKey() + "\n(.*?)^```$"));
    }
  }

  @Test
  void itsWorkedExampleIsGenuine() throws Verifier.Refused {
    byte[] body = find("(?m)^(\\{\"id\".*)$").get(0).getBytes(UTF_8);
    assertThat(find("(?m)^Content-Length: (.*)$")).containsExactly("" + body.length);
    new Verifier("timestamped", find("`(whsec_[\\w-]{43})`").get(0))
        .verify(
            body,
            Map.of("BusinessMode-Signature", find("(?m)^BusinessMode-Signature: (.*)$")),
            Instant.parse("2026-09-26T12:00:00Z"),
            Duration.ofSeconds(1),
            Duration.ofSeconds(1));
  }

  @ParameterizedTest
  @EnumSource
  void theGuideExplainsEveryErrorCode(ErrorCode code) {
    assertThat(guide).contains("`" + Text.code(code) + "`");
  }

  @Test
  void everyPageGivesTheDefaultScheduleTheSameLength() throws IOException {
    Duration all =
        Settings.from(new Variables(Rig.strict())).delivery().schedule().waits().stream()
            .reduce(Duration.ZERO, Duration::plus);
    long hours = all.plusMinutes(30).toHours();
    var pages = new StringBuilder(Files.readString(Home.file("README.md")));
    try (var files = Files.newDirectoryStream(Home.file("docs"), "*.md")) {
      for (Path page : files) {
        pages.append(Files.readString(page));
      }
    }

    assertThat(Pattern.compile("(\\d+)\\s+hours").matcher(pages).results())
        .map(match -> Long.parseLong(match.group(1)))
        .filteredOn(figure -> Math.abs(figure - hours) <= 2)
        .containsOnly(hours);
  }

  @Test
  void theGuidesLinksLeadToFiles() {
    assertThat(find("]\\(([^#)]+)[^)]*\\)"))
        .isNotEmpty()
        .allSatisfy(link -> assertThat(Home.file("docs/" + link)).exists());
  }

  private List<String> find(String regex) {
    return Pattern.compile(regex).matcher(guide).results().map(match -> match.group(1)).toList();
  }
}

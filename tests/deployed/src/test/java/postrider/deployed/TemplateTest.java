package postrider.deployed;

import static org.assertj.core.api.Assertions.assertThat;

import com.amazonaws.services.lambda.runtime.RequestHandler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import postrider.dev.Home;
import postrider.dev.run.Invocation;

/** Checks that the templates agree with the code and the docs, without deploying them. */
class TemplateTest {
  private static final Set<String> LOCAL_ONLY = Set.of("POSTRIDER_MODE", "POSTRIDER_HTTP_HOSTS");

  private final Template template = Template.read("template.yaml");

  @Test
  void theStackSetsEveryVariableThatTheFunctionsReadExceptTheLocalOnes() throws IOException {
    var read = new TreeSet<String>();
    try (Stream<Path> files = Files.walk(Home.file(""))) {
      for (Path source :
          files
              .filter(
                  file ->
                      Home.file("")
                          .relativize(file)
                          .toString()
                          .matches("(functions|lib)/\\w+/src/main/.*\\.java"))
              .toList()) {
        Pattern.compile("\"(POSTRIDER_\\w+)\"")
            .matcher(Files.readString(source))
            .results()
            .forEach(name -> read.add(name.group(1)));
      }
    }
    read.removeAll(LOCAL_ONLY);
    // A long setting comes in a secret.
    read.removeIf(name -> name.matches(".*(TRUSTED_CA|ENDPOINT_DEFAULTS)"));

    assertThat(
            template.environments().stream()
                .flatMap(variables -> variables.fields().keySet().stream()))
        .hasSameElementsAs(read);
  }

  @Test
  void everyHandlerExistsAndGetsANewVersionWhenAPropertyChanges() {
    assertThat(template.functions().values())
        .isNotEmpty()
        .allSatisfy(
            function -> {
              assertThat(
                      Class.forName(function.text("Handler")).getConstructor().getDeclaringClass())
                  .isAssignableTo(RequestHandler.class);
              assertThat(function.text("AutoPublishAliasAllProperties")).isEqualTo("true");
            });
  }

  /** Only SAM's transform is open source, so a test can show what AWS will make of it. */
  @Test
  void noTemplateHasAnotherTransformThanSams() throws IOException {
    assertThat(template.text("Transform")).isEqualTo("AWS::Serverless-2016-10-31");
    assertThat(Files.readString(Home.file("template.yaml")))
        .doesNotContain("Fn::Transform", "!Transform");
    assertThat(template.resources("AWS::Serverless::Application").values())
        .isNotEmpty()
        .allSatisfy(
            nested ->
                assertThat(Home.file(nested.text("Location")))
                    .content()
                    .doesNotContain("Transform"));
  }

  /** The sweeper's start-up reports a 0, which a sum would not notice. */
  @Test
  void theOnlyAlarmThatFiresOnMissingDataAcceptsAnyDataPoint() {
    assertThat(Template.read("infra/monitoring.yaml").resources("AWS::CloudWatch::Alarm").values())
        .filteredOn(alarm -> !alarm.text("TreatMissingData").equals("notBreaching"))
        .map(alarm -> alarm.text("MetricName") + " " + alarm.text("Statistic"))
        .containsExactly("Sweeps SampleCount");
  }

  @Test
  void theReadmeDeploysAsTheGuideDoes() throws IOException {
    assertThat(Files.readAllLines(Home.file("README.md")))
        .filteredOn(line -> line.startsWith("sam "))
        .map(line -> line.replaceFirst(" +#.*", ""))
        .isEqualTo(DeployGuide.samCommands("The first deployment"));
  }

  @Test
  void theFunctionsHaveTheMemoryThatTheBenchmarkAssumes() {
    assertThat(template.at("Globals", "Function").text("MemorySize"))
        .isEqualTo("" + Invocation.start().getMemoryLimitInMB());
    assertThat(template.functions().values())
        .noneMatch(function -> function.fields().containsKey("MemorySize"));
  }

  @Test
  void everyAlarmNamesItsEntryInTheRunbook() throws IOException {
    List<String> entries =
        Files.readAllLines(Home.file("docs/operate.md")).stream()
            .filter(line -> line.startsWith("### "))
            .map(line -> line.substring(4).toLowerCase(Locale.ROOT).replace(' ', '-'))
            .toList();

    assertThat(Template.read("infra/monitoring.yaml").resources("AWS::CloudWatch::Alarm").values())
        .map(alarm -> alarm.text("AlarmDescription").replaceFirst(".* docs/operate.md#", ""))
        .isNotEmpty()
        .hasSameElementsAs(entries);
  }
}

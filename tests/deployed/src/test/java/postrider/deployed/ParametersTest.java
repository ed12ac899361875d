package postrider.deployed;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.api.endpoint.EndpointDefaults;
import postrider.dev.Home;
import postrider.runtime.settings.BadSetting;
import postrider.runtime.settings.Settings;
import postrider.runtime.settings.Variables;

/** Checks that the parameters' defaults and constraints agree with the code that reads them. */
class ParametersTest {
  /**
   * The longest values that AWS generates for a stack name of 128 characters. A table's name starts
   * with the stack's, a queue's has up to 80 characters, and a secret's starts with its logical id.
   */
  private static final Map<String, Integer> MAX_LENGTHS =
      Map.of(
          "StackName",
          128,
          "AccountId",
          12,
          "Table",
          160,
          "Queue",
          140,
          "KmsKey",
          100,
          "Secret",
          140);

  /** No value within a parameter's bounds needs this many digits. */
  private static final int MAX_DIGITS = 20;

  private final Template template = Template.read("template.yaml");

  @Test
  void theTemplateAndTheCodeHaveTheSameDefaults() {
    var defaults = new HashMap<String, String>();
    settings()
        .forEach(
            (parameter, variable) ->
                defaults.put(variable, template.at("Parameters", parameter).text("Default")));

    assertThat(Settings.from(new Variables(defaults)))
        .isEqualTo(Settings.from(new Variables(Map.of())));
  }

  @Test
  void everyParameterHasADefaultThatItAllowsAndIsDocumented() throws IOException {
    String docs = Files.readString(Home.file("docs/settings.md"));

    assertThat(template.at("Parameters").fields().keySet())
        .isNotEmpty()
        .allSatisfy(
            name -> {
              assertThat(allows(name, template.at("Parameters", name).text("Default"))).isTrue();
              assertThat(docs).contains("`" + name + "`");
            });
  }

  @Test
  void everyParameterIsInOneGroup() {
    assertThat(
            template
                .at("Metadata", "AWS::CloudFormation::Interface")
                .list("ParameterGroups")
                .stream()
                .flatMap(
                    group -> Template.of(group).list("Parameters").stream().map(String::valueOf)))
        .containsExactlyInAnyOrderElementsOf(template.at("Parameters").fields().keySet());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      HeaderPrefix    | X-Acme2
      HeaderPrefix    | Acme-
      HeaderPrefix    | Ac me
      RetrySchedule   | 500ms, 5 S,365d
      RetrySchedule   | 10s,
      RetrySchedule   | 10s,,1m
      RetrySchedule   | 0s
      RetrySchedule   | 10
      RetrySchedule   | 1.5h
      DeliveryTimeout | 30s
      DeliveryTimeout | 31s
      DeliveryTimeout | 30000ms
      DeliveryTimeout | 30001ms
      DeliveryTimeout | 1m
      DeliveryTimeout | 0s
      Retention       | 36H
      Retention       | 0d
      Retention       | 30
      Shards          | 1
      Shards          | 256
      Shards          | 257
      Shards          | 0
      Shards          | 2.5
      SuspendAfterFailures | 100000
      SuspendAfterFailures | 100001
      SuspendAfter    | 24
      ProbeInterval   | 90m
      EndpointDefaults | {"circuitBreaker": true}
      EndpointDefaults | svix
      TrustedCa       | ./roots.pem
      """)
  void aConstraintAgreesWithTheCode(String parameter, String value) {
    boolean starts = true;
    try {
      var given = new Variables(Map.of(settings().get(parameter), value));
      var unused = new EndpointDefaults(Settings.from(given), given);
    } catch (BadSetting e) {
      starts = false;
    }

    assertThat(allows(parameter, value)).isEqualTo(starts);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      AllowedNetworks | 10.1.0.0/16, fd12::/48,192.168.1.7 | true
      AllowedNetworks | 10.0.0.0/8,127.0.0.0/8             | false
      AllowedNetworks | 169.254.0.0/16                     | false
      AllowedNetworks | ::1                                | false
      OidcIssuer      | https://login.example.com/         | true
      OidcIssuer      | http://login.example.com/          | false
      """)
  void theConstraintsKeepTheDeployedRules(String parameter, String value, boolean allowed) {
    assertThat(allows(parameter, value)).isEqualTo(allowed);
  }

  /** Lambda measures a function's variables as one JSON object, in bytes. */
  @Test
  void anyAllowedValuesFitIntoEachFunctionsVariables() {
    assertThat(template.functions())
        .isNotEmpty()
        .allSatisfy(
            (name, function) -> {
              var all = new HashMap<>(template.sharedVariables().fields());
              all.putAll(function.at("Environment", "Variables").fields());
              int bytes =
                  all.entrySet().stream()
                      .mapToInt(
                          one -> one.getKey().length() + 6 + maxBytes(Template.of(one.getValue())))
                      .sum();

              assertThat(bytes + 1).as(name).isLessThanOrEqualTo(4096);
            });
  }

  private int maxBytes(Template value) {
    String name = requireNonNullElse(value.text("Ref"), value.fields().toString());
    Template parameter = template.at("Parameters", name);
    if (parameter.fields().isEmpty()) {
      return MAX_LENGTHS.entrySet().stream()
          .filter(kind -> name.contains(kind.getKey()))
          .mapToInt(Map.Entry::getValue)
          .max()
          .orElseThrow(() -> new AssertionError("How long can this be? " + name));
    }
    if (parameter.text("AllowedPattern") == null) {
      return parameter.text("Type").equals("Number")
          ? MAX_DIGITS
          : parameter.list("AllowedValues").stream()
              .mapToInt(one -> one.toString().length())
              .max()
              .orElseThrow();
    }
    // JSON has six bytes for a control character, and UTF-8 up to four for any other.
    String pattern = parameter.text("AllowedPattern");
    int each =
        pattern.contains("[^\\x00-")
            ? 4
            : pattern.replaceAll("\\[[^^][^]]*]", "").matches(".*(\\.|\\[\\^|\\\\[sSW]).*") ? 6 : 1;
    return each * Integer.parseInt(requireNonNullElse(parameter.text("MaxLength"), "4096"));
  }

  /** The variable that each parameter sets. */
  private Map<String, String> settings() {
    var variables = new HashMap<String, String>();
    for (Template environment : template.environments()) {
      environment
          .fields()
          .keySet()
          .forEach(name -> variables.put(environment.at(name).text("Ref"), name));
    }
    variables.put("TrustedCa", "POSTRIDER_TRUSTED_CA");
    variables.put("EndpointDefaults", "POSTRIDER_ENDPOINT_DEFAULTS");
    variables.keySet().retainAll(template.at("Parameters").fields().keySet());
    return variables;
  }

  private boolean allows(String name, String value) {
    Template parameter = template.at("Parameters", name);
    return value.matches(requireNonNullElse(parameter.text("AllowedPattern"), ".*"))
        && value.length()
            <= Integer.parseInt(requireNonNullElse(parameter.text("MaxLength"), "4096"));
  }
}

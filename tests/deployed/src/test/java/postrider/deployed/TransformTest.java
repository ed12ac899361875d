package postrider.deployed;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;
import postrider.dev.Home;
import postrider.testing.Program;

/** Checks the stack as CloudFormation gets it from SAM's translator. */
class TransformTest {
  private static final Template SOURCE = Template.read("template.yaml");

  private static final List<String> EVERY_OPTION =
      """
      HeaderPrefix=Acme
      RetrySchedule=1s,1h
      DeliveryTimeout=3s
      Retention=90d
      AllowedNetworks=10.1.0.0/16
      TrustedCa=-----BEGIN CERTIFICATE-----AAAA-----END CERTIFICATE-----
      OidcIssuer=https://login.example.com/
      OidcAudience=hooks
      Shards=32
      EndpointDefaults={"signatureScheme":"svix"}
      SuspendAfterFailures=5
      SuspendAfter=1h
      ProbeInterval=5m
      OperatorEventBus=default
      FailingAfter=1h
      AlertEmailFrom=webhooks@example.com
      Catalog=strict
      AwsDestinations=true
      SenderConcurrency=150
      SlowSenderConcurrency=30
      FanOutParallelism=10
      JobConcurrency=5
      IngestConcurrency=6
      ProvisionedCapacity=5
      ApiRateLimit=2000
      ApiBurstLimit=3000
      SenderSubnetIds=subnet-0a,subnet-0b
      SenderSecurityGroupIds=sg-0a
      DomainName=webhooks.example.com
      CertificateArn=arn:aws:acm:us-east-1:123456789012:certificate/a
      AlarmTopicArn=arn:aws:sns:us-east-1:123456789012:alarms
      FailedDeliveriesAlarm=20
      LogRetentionDays=90
      """
          .lines()
          .toList();

  @TempDir static Path folder;
  static Template defaults;
  static Template everyOption;

  @BeforeAll
  static void bothAreAccepted() throws Exception {
    defaults = transformed(List.of());
    everyOption = transformed(EVERY_OPTION);
  }

  @Test
  void everyParameterIsTriedWithAnotherValue() {
    assertThat(EVERY_OPTION)
        .map(option -> option.split("=", 2))
        .noneMatch(pair -> pair[1].equals(SOURCE.at("Parameters", pair[0]).text("Default")))
        .map(pair -> pair[0])
        .hasSameElementsAs(SOURCE.at("Parameters").fields().keySet());
  }

  /** The template names aliases that SAM generates. */
  @Test
  void everyReferenceNamesAResourceOrAParameter() {
    for (Template stack : List.of(defaults, everyOption)) {
      var known = new HashSet<>(stack.at("Resources").fields().keySet());
      known.addAll(stack.at("Parameters").fields().keySet());

      assertThat(references("" + stack.at("Resources").fields() + stack.at("Outputs").fields()))
          .isNotEmpty()
          .isSubsetOf(known);
    }
  }

  @Test
  void theSweeperGoesLiveBeforeItsAlarmAndFanOutAfterAllThatReadWhatItWrites() {
    assertThat(defaults.at("Resources", "Monitoring").list("DependsOn"))
        .isEqualTo(List.of("SweeperFunctionAliaslive"));
    assertThat(defaults.at("Resources", "FanOutFunction").list("DependsOn"))
        .map(String::valueOf)
        .containsExactly(
            "SenderFunctionAliaslive", "SweeperFunctionAliaslive", "JobFunctionAliaslive")
        .isSubsetOf(defaults.resources("AWS::Lambda::Alias").keySet());
  }

  /**
   * A mapping under a new logical id is created before the old one is deleted, and Lambda refuses a
   * second one between the same source and function.
   */
  @Test
  void theMappingsKeepTheirLogicalIdsAndFeedTheLiveAliases() {
    assertThat(everyOption.resources("AWS::Lambda::EventSourceMapping").entrySet())
        .map(
            mapping ->
                String.join(
                    " ",
                    mapping.getKey(),
                    mapping.getValue().at("EventSourceArn").list("Fn::GetAtt").get(1).toString(),
                    mapping.getValue().at("FunctionName").text("Ref"),
                    mapping.getValue().text("StartingPosition")))
        .containsExactly(
            "AlertFunctionAlerts Outputs.EventsStream AlertFunctionAliaslive TRIM_HORIZON",
            "FanOutFunctionNewEvents Outputs.EventsStream FanOutFunctionAliaslive TRIM_HORIZON",
            "IngestFunctionMessages Outputs.IngestQueueArn IngestFunctionAliaslive null",
            "JobFunctionJobs Outputs.JobsQueueArn JobFunctionAliaslive null",
            "OutboxFunctionWritten Outputs.OutboxStream OutboxFunctionAliaslive TRIM_HORIZON",
            "SenderFunctionFresh Outputs.FreshQueueArn SenderFunctionAliaslive null",
            "SenderFunctionSlow Outputs.SlowQueueArn SenderFunctionAliaslive null");
    assertThat(
            everyOption
                .at("Resources", "FanOutFunctionNewEvents", "Properties", "ParallelizationFactor")
                .text("Ref"))
        .isEqualTo("FanOutParallelism");
  }

  /** Checks each link of the chain from a parameter to an alias against AWS's own schemas. */
  @Test
  void aChangedSettingGivesEveryFunctionANewVersion() {
    Template settings = defaults.at("Resources", "SettingsVersion");
    var used = new HashSet<String>();
    for (Template function : defaults.resources("AWS::Lambda::Function").values()) {
      assertThat(references(function.at("Description").fields())).contains("SettingsVersion");
      used.addAll(parametersBehind(function.fields()));
    }

    assertThat(references(settings.at("Properties", "Content").fields()))
        .containsExactlyInAnyOrderElementsOf(used);
    assertThat(settings.text("CreateOnly")).contains("/properties/Content,");
    assertThat(defaults.resources("AWS::Lambda::Version").keySet())
        .hasSameSizeAs(SOURCE.functions().keySet())
        .map(name -> defaults.at("Resources", name))
        .allSatisfy(
            version -> {
              assertThat(references(version.at("Properties", "Description").fields()))
                  .containsExactly("SettingsVersion");
              assertThat(version.text("CreateOnly")).contains("/properties/Description");
            });
  }

  /** Returns the parameters that the part names, directly or through a secret. */
  private static Set<String> parametersBehind(Object part) {
    var found = new HashSet<>(references(part));
    defaults
        .resources("AWS::SecretsManager::Secret")
        .forEach(
            (name, secret) -> {
              if (found.contains(name)) {
                found.addAll(references(secret.fields()));
              }
            });
    found.retainAll(defaults.at("Parameters").fields().keySet());
    return found;
  }

  private static List<String> references(Object part) {
    return Pattern.compile("(?:Ref=|Fn::GetAtt=\\[|\\$\\{)(?!AWS::|__)(\\w+)")
        .matcher(part.toString())
        .results()
        .map(name -> name.group(1))
        .toList();
  }

  @Test
  void everyFunctionGetsTheSettingsThatAllShare() {
    assertThat(everyOption.resources("AWS::Lambda::Function").values())
        .isNotEmpty()
        .allSatisfy(
            function ->
                assertThat(function.at("Environment", "Variables").fields())
                    .containsEntry("POSTRIDER_RETRY_SCHEDULE", Map.of("Ref", "RetrySchedule"))
                    .containsEntry("POSTRIDER_DELIVERY_TIMEOUT", Map.of("Ref", "DeliveryTimeout"))
                    .containsEntry("POSTRIDER_RETENTION", Map.of("Ref", "Retention"))
                    .containsEntry("POSTRIDER_SHARDS", Map.of("Ref", "Shards")));
  }

  @Test
  void everyLiveAliasIsCalledDailySoThatItsSnapshotStays() {
    assertThat(everyOption.resources("AWS::Events::Rule").values())
        .filteredOn(
            rule -> rule.text("ScheduleExpression").matches("rate\\((1 minute|5 minutes|1 day)\\)"))
        .map(rule -> Template.of(rule.list("Targets").get(0)).at("Arn").text("Ref"))
        .hasSameElementsAs(everyOption.resources("AWS::Lambda::Alias").keySet());
  }

  @Test
  void theSendersOwnCodeIsDeniedWhatLambdaNeedsForAVpc() {
    Template role = defaults.at("Resources", "SenderRole", "Properties");
    List<Template> inVpc =
        Template.of(role.list("Policies").get(0)).at("PolicyDocument").list("Statement").stream()
            .filter(statement -> statement.toString().contains("ec2:"))
            .map(statement -> Template.of(statement).list("Fn::If"))
            .peek(choice -> assertThat(choice.get(0)).isEqualTo("SenderInVpc"))
            .peek(choice -> assertThat(choice.get(2)).isEqualTo(Map.of("Ref", "AWS::NoValue")))
            .map(choice -> Template.of(choice.get(1)))
            .toList();

    assertThat(defaults.resources("AWS::IAM::Role"))
        .allSatisfy(
            (name, other) ->
                assertThat(other.fields().toString().contains("ec2:"))
                    .isEqualTo(name.equals("SenderRole")));
    assertThat(inVpc).map(statement -> statement.text("Effect")).containsExactly("Allow", "Deny");
    assertThat(inVpc.get(1).fields())
        .containsEntry("Action", "ec2:*")
        .containsEntry("Resource", "*")
        .containsEntry("Condition", Map.of("Null", Map.of("lambda:SourceFunctionArn", "false")));
  }

  private static Template transformed(List<String> parameters) throws Exception {
    var command =
        new ArrayList<>(
            List.of(
                Sam.bin().resolve("python").toString(),
                Home.file("tests/deployed/src/test/python/transform.py").toString(),
                Home.file("template.yaml").toString()));
    command.addAll(parameters);
    Program run =
        Program.run(
            folder,
            Map.of("AWS_DEFAULT_REGION", "us-east-1", "AWS_EC2_METADATA_DISABLED", "true"),
            command);
    assertThat(run.exitCode()).as(run.output()).isZero();
    return Template.of(new Yaml().load(run.output()));
  }
}

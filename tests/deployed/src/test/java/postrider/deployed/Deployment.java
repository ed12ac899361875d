package postrider.deployed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import postrider.client.Api;
import postrider.dev.emulator.Emulator;
import postrider.dev.emulator.MiniStack;
import postrider.testing.Unchecked;
import software.amazon.awssdk.services.cloudformation.CloudFormationClient;
import software.amazon.awssdk.services.cloudformation.model.Output;
import software.amazon.awssdk.services.cloudformation.model.Parameter;
import software.amazon.awssdk.services.cloudformation.model.StackResource;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.secretsmanager.SecretsManagerClient;
import software.amazon.awssdk.services.sns.SnsClient;
import software.amazon.awssdk.services.sqs.SqsClient;

/** The stack in an emulator of its own, deployed and updated with the SAM CLI. */
final class Deployment implements AutoCloseable {
  /** The name of Postrider's own stack. */
  String name = "postrider";

  final Template template = Template.read("template.yaml");
  final Path folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "rehearsal-");
  final Workspace current = Workspace.ofCurrentCode(folder);

  private final MiniStack account = MiniStack.asAccount(folder);

  final Sam sam = new Sam(emulator(), folder);
  final SqsClient sqs = emulator().client(SqsClient.builder());
  final DynamoDbClient dynamo = emulator().client(DynamoDbClient.builder());

  final CloudFormationClient formation = emulator().client(CloudFormationClient.builder());

  Deployment() throws IOException, InterruptedException {}

  void create(Workspace from, Map<String, String> parameters)
      throws IOException, InterruptedException {
    deploy(from, false, parameters);
  }

  /** Runs, in the unpacked archive, the commands that docs/deploy.md prints under a heading. */
  void followGuide(String heading, String setUp) throws IOException, InterruptedException {
    for (String command : DeployGuide.samCommands(heading)) {
      sam.runInShell(current.folder, setUp, command);
    }
  }

  Map<String, String> parameters() {
    return formation
        .describeStacks(describe -> describe.stackName(name))
        .stacks()
        .get(0)
        .parameters()
        .stream()
        .collect(Collectors.toMap(Parameter::parameterKey, Parameter::parameterValue));
  }

  String newTopic() {
    try (var sns = emulator().client(SnsClient.builder())) {
      return sns.createTopic(create -> create.name("unheard")).topicArn();
    }
  }

  void updateInLocalMode(Workspace from, Map<String, String> parameters)
      throws IOException, InterruptedException {
    deploy(from, true, parameters);
  }

  private void deploy(Workspace from, boolean localMode, Map<String, String> parameters)
      throws IOException, InterruptedException {
    from.writeTemplate(emulator(), localMode, parameters);
    var arguments =
        new ArrayList<>(List.of("deploy", "--no-confirm-changeset", "--parameter-overrides"));
    parameters.forEach((name, value) -> arguments.add(name + "='" + value + "'"));
    sam.run(from.folder, arguments.toArray(String[]::new));
    awaitStartUp();
  }

  /**
   * With SnapStart, a deployment waits for the start-up. Here the first call waits for it, which on
   * a busy machine exceeds a client's timeout.
   */
  void awaitStartUp() {
    poller()
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(
            () -> {
              try (var reply =
                  URI.create(output(name, "ApiUrl") + "/health").toURL().openStream()) {
                return reply.read() == '{';
              }
            });
  }

  Emulator emulator() {
    return account.emulator();
  }

  /** Returns a client that calls through the emulator's API Gateway. */
  Api admin() {
    return new Api(URI.create(output(name, "ApiUrl"))).as(adminKey()).withRetries();
  }

  String adminKey() {
    try (var secrets = emulator().client(SecretsManagerClient.builder())) {
      return secrets
          .getSecretValue(get -> get.secretId(output(name, "AdminKeySecretArn")))
          .secretString();
    }
  }

  String storage(String output) {
    return output(output(name, "StorageStack"), output);
  }

  /** Returns the resources of the stack and of its storage stack. */
  List<StackResource> resources() {
    return Stream.of(name, output(name, "StorageStack"))
        .flatMap(
            stack ->
                formation
                    .describeStackResources(describe -> describe.stackName(stack))
                    .stackResources()
                    .stream())
        .toList();
  }

  String output(String stack, String key) {
    return formation
        .describeStacks(describe -> describe.stackName(stack))
        .stacks()
        .get(0)
        .outputs()
        .stream()
        .filter(output -> output.outputKey().equals(key))
        .map(Output::outputValue)
        .findFirst()
        .orElseThrow();
  }

  /** Returns everything that this function has printed under the current code. */
  List<String> log(String function) {
    return Unchecked.get(() -> current.log(template.functions().get(function).text("Handler")));
  }

  /**
   * The functions recover from some failed calls by themselves, so only the logs show every denial.
   */
  void assertNothingWasDenied() {
    assertThat(
            template.functions().keySet().stream()
                .flatMap(function -> log(function).stream())
                .filter(
                    line -> line.contains("not authorized") || line.contains("Could not prime")))
        .isEmpty();
  }

  ConditionFactory poller() {
    return await()
        .atMost(Duration.ofMinutes(10))
        .pollInterval(Duration.ofMillis(500))
        .failFast(this::assertNothingWasDenied);
  }

  <T> T awaitValue(Callable<T> read, Predicate<T> ready) {
    return poller().until(read, ready);
  }

  void awaitLog(String function, String pattern) {
    awaitValue(
        () -> log(function).stream().anyMatch(Pattern.compile(pattern).asPredicate()),
        found -> found);
  }

  @Override
  public void close() throws IOException {
    sqs.close();
    dynamo.close();
    formation.close();
    account.close();
  }
}

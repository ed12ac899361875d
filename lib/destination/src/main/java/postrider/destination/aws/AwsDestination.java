package postrider.destination.aws;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import postrider.core.ErrorCode;
import postrider.core.Text;
import postrider.core.admission.TenantLimits;
import postrider.core.delivery.Outcome;
import postrider.core.delivery.SignedPayload.Undeliverable;
import postrider.core.destination.Target;
import postrider.destination.DestinationType;
import postrider.destination.Outgoing;
import postrider.destination.Reply;
import postrider.runtime.Parallel;
import postrider.runtime.json.Fields;
import postrider.runtime.json.PatchField;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.services.sts.model.StsException;

/**
 * A kind of destination in a customer's AWS account, which is reached through a role of theirs.
 * AWS's error messages are never passed on, because they can quote the payload.
 */
public abstract class AwsDestination implements DestinationType {
  protected static final String REGION_AND_ACCOUNT = ":[a-z]{2,4}(-[a-z]+){1,2}-\\d:\\d{12}:";
  private static final String ARN_PREFIX = "arn:aws(-[a-z]+){0,2}:";
  private static final Pattern ROLE =
      Pattern.compile(ARN_PREFIX + "iam::\\d{12}:role/[\\w+=,.@/-]{1,576}");

  /**
   * What sets one AWS service apart.
   *
   * @param arn a regular expression for the part of an ARN after its partition
   * @param arnRule describes that in an error message
   * @param actions what the role must be allowed to do to the target
   */
  public record Service(String kind, String arn, String arnRule, List<String> actions) {}

  /** The request's {@code target}. */
  @Schema(
      description =
          "A queue or a bus in your own AWS account, and a role there that may write to it.")
  public record NewTarget(String arn, String roleArn) {}

  private final Service service;
  private final Roles roles;
  private final Parallel parallel;

  protected AwsDestination(Service service, Roles roles, Parallel parallel) {
    this.service = service;
    this.roles = roles;
    this.parallel = parallel;
  }

  /** Writes the delivery. Returns the error code, if AWS reports one without an exception. */
  protected abstract Optional<String> write(
      AwsTarget target, Outgoing outgoing, AwsRequestOverrideConfiguration call);

  /** Is called with each new session of the role, and throws if the target is unusable. */
  protected void checkSession(AwsTarget target, AwsRequestOverrideConfiguration call) {}

  @Override
  public String kind() {
    return service.kind();
  }

  @Override
  public boolean takes(String field) {
    return field.matches("target|circuitBreaker");
  }

  @Override
  public Target read(
      PatchField<String> url, PatchField<Fields> target, Optional<Target> current, String random) {
    String externalId = current.map(now -> now.setting("externalId")).orElse(random);
    return target
        .map(given -> checked(given.as(NewTarget.class), externalId))
        .required("target", current);
  }

  private Target checked(NewTarget given, String externalId) {
    Text.matching(
        "target.arn", given.arn(), Pattern.compile(ARN_PREFIX + service.arn()), service.arnRule());
    String rule = "a role's ARN, such as arn:aws:iam::123456789012:role/webhooks";
    Text.matching("target.roleArn", given.roleArn(), ROLE, rule);
    return new Target(
        kind(), given.arn(), Map.of("roleArn", given.roleArn(), "externalId", externalId));
  }

  @Override
  public void verify(Target target) {
    roles.check(of(target), () -> Duration.ofSeconds(5));
  }

  @Override
  public Optional<Map<String, String>> show(Target stored) {
    AwsTarget target = of(stored);
    var shown = new LinkedHashMap<String, String>();
    shown.put("arn", target.arn());
    shown.put("roleArn", target.roleArn());
    shown.put("externalId", target.externalId());
    shown.put("trustPolicy", roles.trustPolicy(target).toString());
    shown.put("permissionsPolicy", target.permission().toString());
    return Optional.of(shown);
  }

  private AwsTarget of(Target target) {
    String role = target.setting("roleArn");
    String externalId = target.setting("externalId");
    return new AwsTarget(kind(), target.address(), role, externalId, service.actions());
  }

  @Override
  public Reply send(Outgoing outgoing) {
    var reply = new CompletableFuture<Reply>();
    Runnable work =
        () -> {
          try {
            reply.complete(attempt(of(outgoing.to().endpoint().target()), outgoing));
          } finally {
            reply.cancel(false);
          }
        };
    Runnable watchForSlowness =
        () -> {
          if (reply
              .handle((done, failure) -> false)
              .completeOnTimeout(true, TenantLimits.SLOW_AFTER.toNanos(), TimeUnit.NANOSECONDS)
              .join()) {
            outgoing.context().whenSlow().run();
          }
        };
    parallel.each(List.of(work, watchForSlowness), Runnable::run);
    return reply.join();
  }

  private Reply attempt(AwsTarget target, Outgoing outgoing) {
    Supplier<Duration> timeLeft =
        () -> Collections.max(List.of(Duration.ofMillis(1), outgoing.context().timeLeft()));
    Function<AwsCredentials, AwsRequestOverrideConfiguration> configFor =
        session ->
            AwsRequestOverrideConfiguration.builder()
                .credentialsProvider(StaticCredentialsProvider.create(session))
                .apiCallTimeout(timeLeft.get())
                .build();
    try {
      AwsCredentials session =
          roles.credentials(
              target,
              timeLeft,
              fresh ->
                  callTarget(
                      () -> {
                        checkSession(target, configFor.apply(fresh));
                        return fresh;
                      }));
      return callTarget(() -> write(target, outgoing, configFor.apply(session)))
          .map(code -> refused(target, code))
          .orElse(new Reply(new Outcome(200, null, null), null));
    } catch (Undeliverable e) {
      return Reply.failed(e.error(), requireNonNull(e.getMessage()));
    } catch (AwsServiceException e) {
      if (e instanceof StsException && (e.isThrottlingException() || e.statusCode() >= 500)) {
        // The STS quota is our account's, so this is our fault and does not count as an attempt.
        throw e;
      }
      return refused(target, requireNonNullElse(e.awsErrorDetails().errorCode(), ""));
    }
  }

  /** Silence from the customer's target fails the attempt. Silence from STS is a fault of ours. */
  private static <T> T callTarget(Supplier<T> call) {
    try {
      return call.get();
    } catch (SdkClientException | CancellationException e) {
      throw new Undeliverable(
          ErrorCode.AWS_ERROR, "AWS did not answer in time. Check the region in the ARN.");
    }
  }

  private Reply refused(AwsTarget target, String code) {
    if (code.matches(".*(Token|UnrecognizedClient).*")) {
      roles.forget(target);
    }
    String shown = code.matches("[\\w.]{1,64}") ? code : "with an error";
    return Reply.failed(ErrorCode.AWS_ERROR, "AWS answered " + shown + ". " + advice(target, code));
  }

  private static String advice(AwsTarget target, String code) {
    if (code.matches("(?i).*kms.*")) {
      return "Let the role use the key that encrypts it.";
    }
    if (code.matches(".*(AccessDenied|NotAuthorized).*")) {
      String actions = String.join(" and ", target.actions());
      return "The role's permissions must allow " + actions + " on the target's ARN.";
    }
    if (code.matches(".*(NonExistent|NotExist|NotFound).*")) {
      return "Check the target's ARN.";
    }
    return code.matches(".*(Invalid|Malformed|Validation).*")
        ? "The body may be too large for it. A bus takes only a JSON object."
        : "It is tried again.";
  }
}

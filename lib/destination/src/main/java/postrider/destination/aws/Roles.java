package postrider.destination.aws;

import io.micronaut.core.util.SupplierUtil;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.ErrorCode;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.delivery.SignedPayload.Undeliverable;
import postrider.core.json.Json;
import postrider.runtime.Caches;
import postrider.runtime.settings.Mode;
import postrider.runtime.settings.Settings;
import postrider.runtime.settings.Variables;
import postrider.store.ClientFactory;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.AssumeRoleRequest;
import software.amazon.awssdk.services.sts.model.Credentials;
import software.amazon.awssdk.services.sts.model.StsException;

/**
 * Assumes customers' IAM roles. A role is used only if it is in another account, and cannot be
 * assumed without its endpoint's external id.
 */
@Singleton
public final class Roles {

  /** This is the shortest session that STS allows. */
  private static final Duration SESSION_DURATION = Duration.ofMinutes(15);

  private static final Duration REUSED_FOR = Duration.ofMinutes(10);
  private static final int MAX_SESSIONS = 2000;

  /** Failures are cached, so that one tenant cannot use up the account's STS quota. */
  private static final Duration FAILURE_KEPT_FOR = Duration.ofSeconds(5);

  /** A target's session, or why it has none. Attempts wait while one of them opens it. */
  private static final class Session {
    @Nullable AwsCredentials credentials;
    RuntimeException failure = new IllegalStateException();
    Instant until = Instant.EPOCH;
  }

  private final Supplier<StsClient> sts;
  private final Clock clock;
  private final boolean enabled;
  private final String account;
  private final Map<AwsTarget, Session> sessions = Caches.bounded(MAX_SESSIONS);

  Roles(ClientFactory clients, Variables variables, Settings settings, Clock clock) {
    this.sts = SupplierUtil.memoized(() -> clients.create(StsClient.builder()));
    this.clock = clock;
    enabled = settings.awsDestinations();
    // Locally, the account is the emulator's.
    account =
        settings.mode() == Mode.DEPLOYED ? variables.required("POSTRIDER_ACCOUNT") : "0".repeat(12);
  }

  Json trustPolicy(AwsTarget target) {
    return target.trust(account);
  }

  /** Refuses a target that must not be used. A target whose role does not trust us yet passes. */
  void check(AwsTarget target, Supplier<Duration> timeLeft) {
    if (!enabled) {
      String why = "The 'kind' %s is turned off here. Its operator can turn on AwsDestinations.";
      throw Refusal.invalid(why.formatted(target.kind())).about("kind");
    }
    if (Stream.of(target.arn(), target.roleArn())
        .anyMatch(arn -> arn.split(":", -1)[4].equals(account))) {
      throw Refusal.field(
          "target.roleArn",
          "and 'target.arn' must be in your own account, and not in the one that sends the webhooks.");
    }
    if (!Region.regions().contains(Region.of(target.region()))) {
      throw Refusal.field(
          "target.arn", "has " + Text.quoted(target.region()) + ", which is no region.");
    }
    if (assume(target, null, timeLeft).isPresent()
        || assume(target, "another-endpoint", timeLeft).isPresent()) {
      throw Refusal.field(
          "target.roleArn",
          "can be assumed without this endpoint's external id, so others could use it. Add the condition sts:ExternalId to its trust policy.");
    }
  }

  /**
   * Returns credentials for this target only, or throws {@link Undeliverable} with what to fix.
   *
   * @param trial is given each new session first, and throws if the target is unusable
   */
  AwsCredentials credentials(
      AwsTarget target, Supplier<Duration> timeLeft, Consumer<AwsCredentials> trial) {
    Session session = sessions.computeIfAbsent(target, first -> new Session());
    synchronized (session) {
      Instant now = clock.instant();
      if (!now.isBefore(session.until)) {
        session.credentials = null;
        try {
          AwsCredentials fresh = open(target, timeLeft);
          trial.accept(fresh);
          session.credentials = fresh;
          session.until = now.plus(REUSED_FOR);
        } catch (Undeliverable | AwsServiceException e) {
          session.failure = e;
          session.until = clock.instant().plus(FAILURE_KEPT_FOR);
        }
      }
      return Optional.ofNullable(session.credentials).orElseThrow(() -> session.failure);
    }
  }

  private AwsCredentials open(AwsTarget target, Supplier<Duration> timeLeft) {
    try {
      check(target, timeLeft);
    } catch (Refusal e) {
      throw new Undeliverable(ErrorCode.AWS_ERROR, e.detail());
    }
    String advice =
        "The role could not be assumed. It must exist, and its trust policy must allow sts:AssumeRole to the account %s under the condition that sts:ExternalId is %s."
            .formatted(account, target.externalId());
    return assume(target, target.externalId(), timeLeft)
        .orElseThrow(() -> new Undeliverable(ErrorCode.AWS_ERROR, advice));
  }

  void forget(AwsTarget target) {
    sessions.remove(target);
  }

  private Optional<AwsCredentials> assume(
      AwsTarget target, @Nullable String externalId, Supplier<Duration> timeLeft) {
    var request =
        AssumeRoleRequest.builder()
            .roleArn(target.roleArn())
            .externalId(externalId)
            .roleSessionName("webhooks")
            .durationSeconds((int) SESSION_DURATION.toSeconds())
            .policy(target.permission().toString())
            .overrideConfiguration(call -> call.apiCallTimeout(timeLeft.get()));
    try {
      Credentials given = sts.get().assumeRole(request.build()).credentials();
      return Optional.of(
          AwsSessionCredentials.create(
              given.accessKeyId(), given.secretAccessKey(), given.sessionToken()));
    } catch (StsException e) {
      if ("AccessDenied".equals(e.awsErrorDetails().errorCode())) {
        return Optional.empty();
      }
      throw e;
    }
  }
}

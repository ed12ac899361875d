package postrider.sender.aws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import postrider.core.ErrorCode;
import postrider.core.admission.TenantLimits;
import postrider.core.delivery.Delivery;
import postrider.core.delivery.Outcome;
import postrider.core.delivery.SignedPayload;
import postrider.core.delivery.SignedPayload.Undeliverable;
import postrider.core.destination.Target;
import postrider.core.event.EventHeader;
import postrider.core.event.OrderingPosition;
import postrider.roles.Roles;
import postrider.runtime.Parallel;
import postrider.runtime.settings.Settings;
import postrider.sender.http.AttemptContext;
import postrider.sender.http.Reply;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.services.eventbridge.model.PutEventsRequestEntry;
import software.amazon.awssdk.services.sqs.model.MessageAttributeValue;
import software.amazon.awssdk.services.sqs.model.SendMessageRequest;
import software.amazon.awssdk.services.sts.model.StsException;

/**
 * Sends a payload to an SQS queue or an EventBridge bus. AWS's error messages are never passed on,
 * because they can quote the payload.
 */
@Singleton
public record AwsTargets(
    Roles roles, CustomerClients clients, Settings settings, Parallel parallel) {
  private static final Reply ACCEPTED = new Reply(new Outcome(200, null, null), null, null);

  public Reply send(
      AttemptContext attemptContext,
      Target.Aws target,
      Delivery delivery,
      EventHeader event,
      SignedPayload payload) {
    var reply = new CompletableFuture<Reply>();
    Runnable work =
        () -> {
          try {
            reply.complete(attempt(attemptContext, target, delivery, event, payload));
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
            attemptContext.whenSlow().run();
          }
        };
    parallel.each(List.of(work, watchForSlowness), Runnable::run);
    return reply.join();
  }

  private Reply attempt(
      AttemptContext attemptContext,
      Target.Aws target,
      Delivery delivery,
      EventHeader event,
      SignedPayload payload) {
    Supplier<Duration> timeLeft =
        () -> Collections.max(List.of(Duration.ofMillis(1), attemptContext.timeLeft()));
    Function<AwsCredentials, AwsRequestOverrideConfiguration> configFor =
        session ->
            AwsRequestOverrideConfiguration.builder()
                .credentialsProvider(StaticCredentialsProvider.create(session))
                .apiCallTimeout(timeLeft.get())
                .build();
    try {
      var call =
          configFor.apply(
              roles.credentials(
                  target, timeLeft, fresh -> requireBus(target, configFor.apply(fresh))));
      return target.kind() == Target.Kind.SQS
          ? enqueue(target, delivery, event, payload, call)
          : put(target, event, payload, call);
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

  /**
   * No answer from the customer's queue or bus is a failed attempt. No answer from STS is a fault
   * of ours.
   */
  private static <T> T callTarget(Supplier<T> call) {
    try {
      return call.get();
    } catch (SdkClientException | CancellationException e) {
      throw new Undeliverable(
          ErrorCode.AWS_ERROR, "AWS did not answer in time. Check the region in the ARN.");
    }
  }

  private Reply enqueue(
      Target.Aws target,
      Delivery delivery,
      EventHeader event,
      SignedPayload payload,
      AwsRequestOverrideConfiguration call) {
    var attributes = new TreeMap<String, MessageAttributeValue>();
    payload
        .headers()
        .forEach(
            (name, value) ->
                attributes.put(
                    name,
                    MessageAttributeValue.builder().dataType("String").stringValue(value).build()));
    var message =
        SendMessageRequest.builder()
            .queueUrl(
                "https://sqs."
                    + target.region()
                    + ".amazonaws.com/"
                    + target.account()
                    + "/"
                    + target.name())
            .messageBody(new String(payload.body(), UTF_8))
            .messageAttributes(attributes)
            .overrideConfiguration(call);
    if (target.name().endsWith(".fifo")) {
      message
          .messageDeduplicationId(delivery.id().toString())
          .messageGroupId(
              event.resource() == null
                  ? delivery.id().toString()
                  : OrderingPosition.groupOf(delivery.project(), event.resource()));
    }
    callTarget(() -> clients.sqs(target.region()).sendMessage(message.build()));
    return ACCEPTED;
  }

  /**
   * Checks that the bus exists, because PutEvents accepts an event for a missing bus and drops it.
   */
  private void requireBus(Target.Aws target, AwsRequestOverrideConfiguration call) {
    if (target.kind() == Target.Kind.EVENTBRIDGE) {
      callTarget(
          () ->
              clients
                  .eventBridge(target.region())
                  .describeEventBus(
                      describe -> describe.name(target.address()).overrideConfiguration(call)));
    }
  }

  /** PutEvents can report a failure in a reply with HTTP status 200. */
  private Reply put(
      Target.Aws target,
      EventHeader event,
      SignedPayload payload,
      AwsRequestOverrideConfiguration call) {
    // AWS refuses anything but a JSON object with this code. The emulator would accept it.
    if (payload.body()[0] != '{') {
      return refused(target, "MalformedDetail");
    }
    var entry =
        PutEventsRequestEntry.builder()
            .eventBusName(target.address())
            .source(settings.headerPrefix().toLowerCase(Locale.ROOT) + ".webhooks")
            .detailType(event.type().value())
            .time(event.occurredAt())
            // A bus has no headers, so a test event is marked here.
            .resources(event.isTest() ? List.of("test") : null)
            .detail(new String(payload.body(), UTF_8))
            .build();
    String error =
        callTarget(
                () ->
                    clients
                        .eventBridge(target.region())
                        .putEvents(put -> put.entries(entry).overrideConfiguration(call)))
            .entries()
            .get(0)
            .errorCode();
    return error == null ? ACCEPTED : refused(target, error);
  }

  private Reply refused(Target.Aws target, String code) {
    if (code.matches(".*(Token|UnrecognizedClient).*")) {
      roles.forget(target);
    }
    String advice =
        code.matches("(?i).*kms.*")
            ? "Let the role use the key that encrypts it."
            : code.matches(".*(AccessDenied|NotAuthorized).*")
                ? "The role's permissions must allow "
                    + (target.kind() == Target.Kind.SQS
                        ? "sqs:SendMessage"
                        : "events:PutEvents and events:DescribeEventBus")
                    + " on the target's ARN."
                : code.matches(".*(NonExistent|NotExist|NotFound).*")
                    ? "Check the target's ARN."
                    : code.matches(".*(Invalid|Malformed|Validation).*")
                        ? "The body may be too large for it. A bus takes only a JSON object."
                        : "It is tried again.";
    return Reply.failed(
        ErrorCode.AWS_ERROR,
        "AWS answered " + (code.matches("[\\w.]{1,64}") ? code : "with an error") + ". " + advice);
  }
}

package postrider.simulation;

import static postrider.simulation.SimulationContext.SECOND;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import postrider.testing.CustomerAccount;
import postrider.testing.Receiver;
import software.amazon.awssdk.awscore.AwsRequest;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.SdkResponse;
import software.amazon.awssdk.services.eventbridge.model.EventBridgeRequest;
import software.amazon.awssdk.services.eventbridge.model.PutEventsRequest;
import software.amazon.awssdk.services.eventbridge.model.PutEventsResponse;
import software.amazon.awssdk.services.sqs.model.SendMessageRequest;
import software.amazon.awssdk.services.sqs.model.SqsException;
import software.amazon.awssdk.services.sts.model.AssumeRoleRequest;
import software.amazon.awssdk.services.sts.model.AssumeRoleResponse;
import software.amazon.awssdk.services.sts.model.StsException;

/**
 * Simulates the customers' AWS accounts: a queue, a bus, and roles that each trust one endpoint.
 */
final class CustomerAccounts {
  private record Session(KnownEndpoint endpoint, long until) {}

  private final SimulationContext sim;
  private final Lambda lambda;
  private final Model model;
  private final Receivers receivers;
  private final Map<String, Session> sessions = new HashMap<>();

  /** The delivery in the current call, if the customer accepts it. */
  private Optional<KnownDelivery> accepted = Optional.empty();

  CustomerAccounts(SimulationContext sim, Lambda lambda, Model model, Receivers receivers) {
    this.sim = sim;
    this.lambda = lambda;
    this.model = model;
    this.receivers = receivers;
  }

  static boolean isCustomerCall(SdkRequest request) {
    return request instanceof AssumeRoleRequest
        || request instanceof EventBridgeRequest
        || (request instanceof SendMessageRequest send
            && send.queueUrl().contains(CustomerAccount.ID));
  }

  /** Throws if the customer refuses the call. */
  void onRequest(SdkRequest request) {
    accepted = Optional.empty();
    if (request instanceof AssumeRoleRequest assume) {
      KnownEndpoint endpoint = ownerOf(assume);
      if (endpoint.externalId == null || !endpoint.externalId.equals(assume.externalId())) {
        // An owner who got no reply to the creation does not know which external id to trust.
        if (endpoint.externalId == null && lambda.current().kind == Lambda.Kind.SENDER) {
          endpoint.refuseSender();
        }
        throw denied(StsException.builder());
      }
      if (sim.chance(0.5) && receivers.isDown(endpoint)) {
        endpoint.refuseSender();
        throw denied(StsException.builder());
      }
    } else if (request instanceof SendMessageRequest send) {
      KnownEndpoint endpoint = callerOf(send);
      var message =
          new Receiver.Request(
              "",
              send.messageAttributes().entrySet().stream()
                  .map(one -> one.getKey() + ": " + one.getValue().stringValue())
                  .toList(),
              send.messageBody());
      KnownDelivery delivery = model.deliveries.get(message.header("BusinessMode-Delivery-Id"));
      sim.check(delivery != null, "a request names its delivery", endpoint);
      receivers.checkContent(message, endpoint, delivery, lambda.current().start);
      receive(endpoint, delivery, RarePath.SENT_TO_QUEUE);
      if (accepted.isEmpty()) {
        throw denied(SqsException.builder());
      }
    } else if (request instanceof PutEventsRequest put) {
      KnownEndpoint endpoint = callerOf(put);
      // A bus is not told the delivery's id.
      List<KnownDelivery> found =
          model.deliveries.values().stream()
              .filter(one -> one.endpoint.equals(endpoint.id))
              .filter(one -> one.event.envelope().equals(put.entries().get(0).detail()))
              .toList();
      sim.check(found.size() == 1, "a bus gets its own endpoint's events", endpoint);
      found.forEach(delivery -> receive(endpoint, delivery, RarePath.SENT_TO_BUS));
    }
  }

  /** A bus reports a refusal in a reply with HTTP 200. */
  SdkResponse answered(SdkRequest request, SdkResponse response) {
    if (response instanceof AssumeRoleResponse given) {
      var assume = (AssumeRoleRequest) request;
      sessions.put(
          given.credentials().accessKeyId(),
          new Session(ownerOf(assume), sim.now() + assume.durationSeconds() * SECOND));
    }
    return response instanceof PutEventsResponse put && accepted.isEmpty()
        ? put.toBuilder()
            .failedEntryCount(1)
            .entries(entry -> entry.errorCode("InternalFailure"))
            .build()
        : response;
  }

  /** Is called once the reply has reached the sender. */
  void onReplyReceived() {
    accepted.ifPresent(delivery -> delivery.answered = 200);
  }

  /**
   * A failure of a queue or bus counts as the customer's. One of STS is ours, and must use up no
   * attempt.
   */
  void onFailure(SdkRequest request) {
    if (!(request instanceof AssumeRoleRequest)) {
      callerOf((AwsRequest) request).refuseSender();
    }
  }

  private void receive(KnownEndpoint endpoint, KnownDelivery delivery, RarePath path) {
    receivers.checkRequest(endpoint, delivery);
    accepted = Optional.of(delivery).filter(any -> !receivers.isDown(endpoint));
    accepted.ifPresentOrElse(any -> sim.reached.add(path), endpoint::refuseSender);
  }

  private KnownEndpoint ownerOf(AssumeRoleRequest assume) {
    return model.endpoints.get(assume.roleArn().split("/", 2)[1]);
  }

  private KnownEndpoint callerOf(AwsRequest request) {
    Session session =
        request
            .overrideConfiguration()
            .flatMap(AwsRequestOverrideConfiguration::credentialsProvider)
            .map(given -> sessions.get(given.resolveCredentials().accessKeyId()))
            .orElse(null);
    sim.check(
        session != null && sim.now() < session.until(),
        "a customer's account is called only in a session of its role",
        request.getClass());
    return session.endpoint();
  }

  private static AwsServiceException denied(AwsServiceException.Builder error) {
    return error
        .statusCode(403)
        .awsErrorDetails(AwsErrorDetails.builder().errorCode("AccessDenied").build())
        .build();
  }
}

package postrider.destination.eventbridge;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import postrider.core.event.EventHeader;
import postrider.destination.Outgoing;
import postrider.destination.aws.AwsDestination;
import postrider.destination.aws.AwsTarget;
import postrider.destination.aws.Roles;
import postrider.runtime.Parallel;
import postrider.runtime.settings.Settings;
import postrider.store.ClientFactory;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.services.eventbridge.EventBridgeClient;
import software.amazon.awssdk.services.eventbridge.model.PutEventsRequestEntry;

/** Puts each delivery on a bus, with its body as the detail. */
@Singleton
final class EventBridgeDestination extends AwsDestination {
  private static final Service EVENTBRIDGE =
      new Service(
          "eventbridge",
          "events" + REGION_AND_ACCOUNT + "event-bus/[\\w./-]{1,256}",
          "a bus's ARN, such as arn:aws:events:eu-west-1:123456789012:event-bus/default",
          List.of("events:PutEvents", "events:DescribeEventBus"));

  private final Function<String, EventBridgeClient> clients;
  private final String source;

  EventBridgeDestination(Roles roles, Parallel parallel, ClientFactory clients, Settings settings) {
    super(EVENTBRIDGE, roles, parallel);
    this.clients = clients.forCustomers(EventBridgeClient::builder);
    this.source = settings.headerPrefix().toLowerCase(Locale.ROOT) + ".webhooks";
  }

  /** Checks that the bus exists, because PutEvents silently drops an event for a missing one. */
  @Override
  protected void checkSession(AwsTarget target, AwsRequestOverrideConfiguration call) {
    EventBridgeClient client = clients.apply(target.region());
    client.describeEventBus(bus -> bus.name(target.arn()).overrideConfiguration(call));
  }

  @Override
  protected Optional<String> write(
      AwsTarget target, Outgoing outgoing, AwsRequestOverrideConfiguration call) {
    // AWS refuses anything but a JSON object with this code. The emulator would accept it.
    if (outgoing.payload().body()[0] != '{') {
      return Optional.of("MalformedDetail");
    }
    EventHeader event = outgoing.event();
    var entry =
        PutEventsRequestEntry.builder()
            .eventBusName(target.arn())
            .source(source)
            .detailType(event.type().value())
            .time(event.occurredAt())
            // A bus has no headers, so a test event is marked here.
            .resources(event.isTest() ? List.of("test") : null)
            .detail(outgoing.body())
            .build();
    EventBridgeClient client = clients.apply(target.region());
    var reply = client.putEvents(put -> put.entries(entry).overrideConfiguration(call));
    return Optional.ofNullable(reply.entries().get(0).errorCode());
  }
}

package postrider.alerts;

import io.micronaut.context.annotation.Requires;
import jakarta.inject.Singleton;
import postrider.core.event.EventHeader;
import postrider.runtime.settings.Variables;
import postrider.store.event.StoredEvent;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.services.eventbridge.EventBridgeClient;
import software.amazon.awssdk.services.eventbridge.model.PutEventsRequestEntry;

/** The EventBridge bus to which the alerts of all projects go. */
@Singleton
@Requires(condition = OperatorBusClient.IsConfigured.class)
final class OperatorBus implements AlertSink {
  private final EventBridgeClient client;
  private final String bus;

  OperatorBus(EventBridgeClient client, Variables variables) {
    this.client = client;
    this.bus = variables.required(OperatorBusClient.VARIABLE);
  }

  /** The detail is the envelope, with the project's id in front. */
  @Override
  public void put(StoredEvent alert) {
    EventHeader header = alert.event().header();
    String detail =
        "{\"projectId\":\""
            + alert.event().project()
            + "\","
            + alert.envelope().json().substring(1);
    var entry =
        PutEventsRequestEntry.builder()
            .eventBusName(bus)
            .source("postrider")
            .detailType(header.type().value())
            .time(header.occurredAt())
            .detail(detail)
            .build();
    // PutEvents reports a failed entry under HTTP 200.
    String error = client.putEvents(put -> put.entries(entry)).entries().get(0).errorCode();
    if (error != null) {
      throw SdkClientException.create("EventBridge refused an alert: " + error);
    }
  }
}

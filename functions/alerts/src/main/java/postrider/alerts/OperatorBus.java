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
@Requires(condition = AlertClients.HasBus.class)
record OperatorBus(EventBridgeClient client, Variables variables) implements AlertSink {
  /** The variable that holds the bus's name. */
  static final String NAME = "POSTRIDER_OPERATOR_EVENT_BUS";

  /** The detail is the envelope, with the project's id in front. */
  @Override
  public void put(StoredEvent alert) {
    EventHeader header = alert.event().header();
    String start = "{\"projectId\":\"" + alert.event().project() + "\",";
    var entry =
        PutEventsRequestEntry.builder()
            .eventBusName(variables.required(NAME))
            .source("postrider")
            .detailType(header.type().value())
            .time(header.occurredAt())
            .detail(start + alert.envelope().json().substring(1))
            .build();
    // PutEvents reports a failed entry under HTTP 200.
    String error = client.putEvents(put -> put.entries(entry)).entries().get(0).errorCode();
    if (error != null) {
      throw SdkClientException.create("EventBridge refused an alert: " + error);
    }
  }
}

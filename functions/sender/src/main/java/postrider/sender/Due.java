package postrider.sender;

import postrider.core.endpoint.EndpointId;
import postrider.store.delivery.Parcels;
import postrider.store.endpoint.StoredEndpoint;
import postrider.store.queue.DeliveryMessage;

/** A message whose delivery is due. */
record Due(DeliveryMessage message, Parcels.Parcel parcel, StoredEndpoint endpoint) {
  EndpointId endpointId() {
    return message.delivery().endpoint();
  }
}

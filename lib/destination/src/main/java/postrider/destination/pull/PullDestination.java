package postrider.destination.pull;

import jakarta.inject.Singleton;
import java.util.Optional;
import postrider.core.destination.Target;
import postrider.destination.DestinationType;
import postrider.destination.Outgoing;
import postrider.destination.Reply;
import postrider.runtime.json.Fields;
import postrider.runtime.json.PatchField;

/** Nothing is sent to a pull endpoint. Its deliveries wait in its backlog until they are pulled. */
@Singleton
record PullDestination() implements DestinationType {
  @Override
  public String kind() {
    return Target.PULL;
  }

  @Override
  public boolean takes(String field) {
    return false;
  }

  @Override
  public Target read(
      PatchField<String> url, PatchField<Fields> target, Optional<Target> current, String random) {
    return current.orElseGet(() -> Target.pull(random));
  }

  @Override
  public Reply send(Outgoing outgoing) {
    throw new IllegalStateException("A pull endpoint's delivery was admitted");
  }
}

package postrider.kinds;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import postrider.testing.Hook;
import postrider.testing.Receiver.Behaviour;

/** An ordered endpoint whose receiver refuses the events that a test names. */
abstract class WithOrderedEndpoint extends WithTenant {
  final Hook hook = Hook.create(tenant, receiver, "ordering", "resource");

  /** The receiver refuses these events, until the test removes them. */
  final Set<String> refused = ConcurrentHashMap.newKeySet();

  WithOrderedEndpoint() {
    receiver.does(
        (request, socket) ->
            Behaviour.status(refused.contains(request.eventId()) ? 500 : 204)
                .answer(request, socket));
  }

  /** The first event's delivery fails for good. */
  void block(String... ids) {
    refused.add(ids[0]);
    publish(ids);
    pass(3);
  }
}

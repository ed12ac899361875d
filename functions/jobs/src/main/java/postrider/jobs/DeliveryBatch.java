package postrider.jobs;

import java.util.ArrayList;
import java.util.List;
import postrider.core.delivery.Route;
import postrider.core.id.DeliveryId;

/**
 * The next deliveries of some events, within a budget. It may end in the middle of an event.
 *
 * @param finished how many events at the start of the list it finishes
 * @param after the digits of its last delivery if it ends in the middle of an event; otherwise
 *     empty
 */
record DeliveryBatch(List<Route> routes, int finished, String after) {
  /** The batch ends no later than the first route that stopped early. */
  static DeliveryBatch of(List<Route> all, int budget) {
    var routes = new ArrayList<Route>();
    int left = budget;
    for (Route route : all) {
      if (left == 0) {
        break;
      }
      List<DeliveryId> rest = route.deliveries().toList();
      routes.add(route.to(route.endpoints().stream().limit(left).toList()));
      String after = rest.size() > left ? rest.get(left - 1).digits() : route.stoppedAt();
      if (after != null) {
        return new DeliveryBatch(routes, routes.size() - 1, after);
      }
      left -= rest.size();
    }
    return new DeliveryBatch(routes, routes.size(), "");
  }

  int size() {
    return routes.stream().mapToInt(route -> route.endpoints().size()).sum();
  }
}

package postrider.jobs;

import java.util.ArrayList;
import java.util.List;
import postrider.core.delivery.DeliveryId;
import postrider.core.delivery.Route;

/**
 * The next deliveries of some events, within a budget. It may end in the middle of an event.
 *
 * @param finished how many events, from the first on, it finishes
 * @param after the digits of its last delivery if it ends in the middle; otherwise empty
 */
record Portion(List<Route> routes, int finished, String after) {
  /** Goes on after the last portion. */
  static Portion of(List<Route> all, String after, int budget) {
    var routes = new ArrayList<Route>();
    int left = budget;
    for (Route route : all) {
      if (left == 0) {
        break;
      }
      boolean begun = after.startsWith(route.event().key().value());
      List<DeliveryId> rest =
          route.deliveries().filter(id -> !begun || id.digits().compareTo(after) > 0).toList();
      routes.add(route.to(rest.stream().limit(left).map(DeliveryId::endpoint).toList()));
      if (rest.size() > left) {
        return new Portion(routes, routes.size() - 1, rest.get(left - 1).digits());
      }
      left -= rest.size();
    }
    return new Portion(routes, routes.size(), "");
  }

  int size() {
    return routes.stream().mapToInt(route -> route.endpoints().size()).sum();
  }
}

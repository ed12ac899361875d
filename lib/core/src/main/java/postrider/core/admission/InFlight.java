package postrider.core.admission;

import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import postrider.core.delivery.Source;
import postrider.core.id.EndpointId;

/** A project's permits at one moment, and how many more attempts the tenant limits allow. */
public record InFlight(TenantLimits limits, List<ConcurrencyPermit> permits, Instant at) {
  /**
   * How many more slow attempts an endpoint may begin. Half of each limit is reserved for released
   * deliveries. Every endpoint may have one of those in flight, so none starves.
   */
  public int room(EndpointId endpoint, Source source) {
    boolean released = source == Source.RELEASED;
    int parts = released ? 1 : 2;
    int room =
        Math.min(
            limits.endpoint() / parts - attemptsInFlight(endpoint),
            limits.project() / parts - attemptsInFlight());
    return Math.max(room, released && attemptsInFlight(endpoint) == 0 ? 1 : 0);
  }

  public InFlight with(EndpointId endpoint) {
    var one = new ConcurrencyPermit("", at, at, List.of(endpoint));
    return new InFlight(limits, Stream.concat(permits.stream(), Stream.of(one)).toList(), at);
  }

  /** An endpoint is not restricted, however slow it is, until this is true. */
  public boolean isAtLimitFor(EndpointId endpoint) {
    return attemptsInFlight(endpoint) >= limits.endpoint()
        || attemptsInFlight() >= limits.project();
  }

  /** Whether few of its attempts have proved slow, so that a fast attempt is typical. */
  public boolean hasFewSlowAttempts(EndpointId endpoint) {
    Instant slowBy = at.minus(TenantLimits.SLOW_AFTER);
    List<ConcurrencyPermit> slow =
        permits.stream().filter(permit -> !permit.since().isAfter(slowBy)).toList();
    return new InFlight(limits, slow, at).attemptsInFlight(endpoint) <= limits.endpoint() / 4;
  }

  /**
   * A project has its own limit on senders, because many endpoints can each take a sender before
   * any of them proves slow.
   */
  public boolean isAtSenderLimit() {
    return permits.size() >= limits.senders();
  }

  private int attemptsInFlight(EndpointId endpoint) {
    return permits.stream()
        .mapToInt(permit -> Collections.frequency(permit.attempts(), endpoint))
        .sum();
  }

  private int attemptsInFlight() {
    return permits.stream().mapToInt(permit -> permit.attempts().size()).sum();
  }
}

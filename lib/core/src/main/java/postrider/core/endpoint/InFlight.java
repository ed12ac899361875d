package postrider.core.endpoint;

import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** A project's seats at one moment, and what room they leave. */
public record InFlight(TenantLimits limits, List<ConcurrencyPermit> permits, Instant at) {
  /**
   * How many more slow attempts an endpoint may begin. Half of each share is kept for what has
   * waited in the table, and of that every endpoint may have one under way, so none starves.
   */
  public int room(EndpointId endpoint, AdmissionPolicy.Source source) {
    boolean waited = source == AdmissionPolicy.Source.RELEASED;
    int parts = waited ? 1 : 2;
    int room =
        Math.min(limits.endpoint() / parts - taken(endpoint), limits.project() / parts - taken());
    return Math.max(room, waited && taken(endpoint) == 0 ? 1 : 0);
  }

  public InFlight with(EndpointId endpoint) {
    var one = new ConcurrencyPermit("", at, at, List.of(endpoint));
    return new InFlight(limits, Stream.concat(permits.stream(), Stream.of(one)).toList(), at);
  }

  /** An endpoint is left alone, however slow, until this holds. */
  public boolean isOverdrawnBy(EndpointId endpoint) {
    return taken(endpoint) >= limits.endpoint() || taken() >= limits.project();
  }

  /** Whether few of its attempts have proved slow, so that a quick one is no exception. */
  public boolean isCalm(EndpointId endpoint) {
    Instant slowBy = at.minus(TenantLimits.PATIENCE);
    List<ConcurrencyPermit> slow =
        permits.stream().filter(permit -> !permit.since().isAfter(slowBy)).toList();
    return new InFlight(limits, slow, at).taken(endpoint) <= limits.endpoint() / 4;
  }

  /** Many endpoints can each take a sender before any of them is known to be slow. */
  public boolean isCrowded() {
    return permits.size() >= limits.crowd();
  }

  private int taken(EndpointId endpoint) {
    return permits.stream()
        .mapToInt(permit -> Collections.frequency(permit.attempts(), endpoint))
        .sum();
  }

  private int taken() {
    return permits.stream().mapToInt(permit -> permit.attempts().size()).sum();
  }
}

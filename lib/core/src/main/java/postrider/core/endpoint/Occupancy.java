package postrider.core.endpoint;

import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** A project's seats at one moment, and what room they leave. */
public record Occupancy(Shares shares, List<Seat> seats, Instant at) {
  /**
   * How many more slow attempts an endpoint may begin. Half of each share is kept for what has
   * waited in the table, and of that every endpoint may have one under way, so none starves.
   */
  public int room(EndpointId endpoint, AdmissionPolicy.Source source) {
    boolean waited = source == AdmissionPolicy.Source.RELEASED;
    int parts = waited ? 1 : 2;
    int room =
        Math.min(shares.endpoint() / parts - taken(endpoint), shares.project() / parts - taken());
    return Math.max(room, waited && taken(endpoint) == 0 ? 1 : 0);
  }

  public Occupancy with(EndpointId endpoint) {
    var one = new Seat("", at, at, List.of(endpoint));
    return new Occupancy(shares, Stream.concat(seats.stream(), Stream.of(one)).toList(), at);
  }

  /** An endpoint is left alone, however slow, until this holds. */
  public boolean isOverdrawnBy(EndpointId endpoint) {
    return taken(endpoint) >= shares.endpoint() || taken() >= shares.project();
  }

  /** Whether few of its attempts have proved slow, so that a quick one is no exception. */
  public boolean isCalm(EndpointId endpoint) {
    Instant slowBy = at.minus(Shares.PATIENCE);
    List<Seat> slow = seats.stream().filter(seat -> !seat.since().isAfter(slowBy)).toList();
    return new Occupancy(shares, slow, at).taken(endpoint) <= shares.endpoint() / 4;
  }

  /** Many endpoints can each take a sender before any of them is known to be slow. */
  public boolean isCrowded() {
    return seats.size() >= shares.crowd();
  }

  private int taken(EndpointId endpoint) {
    return seats.stream().mapToInt(seat -> Collections.frequency(seat.attempts(), endpoint)).sum();
  }

  private int taken() {
    return seats.stream().mapToInt(seat -> seat.attempts().size()).sum();
  }
}

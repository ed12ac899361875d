package postrider.core.endpoint;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import postrider.core.event.Heading;

/** A receiver's URL, registered in a project. Its secret is kept apart, encrypted. */
public record Endpoint(
    EndpointId id,
    String name,
    String url,
    String secretPrefix,
    Instant createdAt,
    @Nullable Instant disabledAt) {
  public static final int MAX_ACTIVE = 1000;

  /**
   * The fan-out rule. It never asks what time it is, so it answers the same whenever it is asked.
   */
  public boolean receives(Heading event) {
    return !event.type().isService()
        && !createdAt.isAfter(event.occurredAt())
        && (disabledAt == null || event.occurredAt().isBefore(disabledAt));
  }

  /** Disabling is final, and the first time stands. */
  public Endpoint disabled(Instant now) {
    return disabledAt != null ? this : new Endpoint(id, name, url, secretPrefix, createdAt, now);
  }

  /** Leaves out the URL, whose path and query can hold a token. */
  @Override
  public String toString() {
    return "Endpoint[" + id + "]";
  }
}

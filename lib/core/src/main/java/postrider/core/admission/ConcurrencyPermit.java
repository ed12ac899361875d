package postrider.core.admission;

import java.time.Instant;
import java.util.List;
import postrider.core.id.EndpointId;

/**
 * Counts the slow attempts that one sender is making for a project.
 *
 * @param until when the permit expires if the sender dies
 * @param attempts the endpoint of each attempt
 */
public record ConcurrencyPermit(
    String id, Instant since, Instant until, List<EndpointId> attempts) {}

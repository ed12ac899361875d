package postrider.core.endpoint;

import java.time.Instant;
import java.util.List;

/**
 * One sender, held by a project's slow attempts.
 *
 * @param until when it lapses, should the sender die
 * @param attempts the endpoint of each
 */
public record ConcurrencyPermit(
    String id, Instant since, Instant until, List<EndpointId> attempts) {}

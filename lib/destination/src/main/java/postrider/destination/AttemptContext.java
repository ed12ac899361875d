package postrider.destination;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicBoolean;
import postrider.core.Bytes;
import postrider.core.admission.TenantLimits;
import postrider.core.destination.ClientTls;
import postrider.core.destination.Identity;
import postrider.core.destination.OAuth;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.id.ProjectId;
import postrider.core.json.Json;

/**
 * What the requests of one attempt share, including their deadline.
 *
 * @param isolationKey empty if the endpoint uses neither OAuth nor TLS settings of its own.
 *     Otherwise it is a key that keeps the endpoint's connections and TLS sessions apart from all
 *     others
 * @param whenSlow runs once if the answer is slow, while the wait for it goes on
 */
public record AttemptContext(
    String isolationKey,
    ClientTls tls,
    Duration timeout,
    long startNanos,
    Instant slowAt,
    Runnable whenSlow) {
  public static AttemptContext of(
      ProjectId project, EndpointWithSecrets to, Duration timeout, Instant now, Runnable whenSlow) {
    Identity identity = to.secrets().identity();
    boolean plain = identity.oauth2().equals(OAuth.NONE) && identity.tls().equals(ClientTls.NONE);
    Json all = Json.of(identity.oauth2().fields()).put("tls", Json.of(identity.tls().fields()));
    String isolationKey =
        plain ? "" : Bytes.hash(all.put("of", project + " " + to.endpoint().id()).toString());
    var once = new AtomicBoolean();
    return new AttemptContext(
        isolationKey,
        identity.tls(),
        timeout,
        System.nanoTime(),
        now.plus(TenantLimits.SLOW_AFTER),
        () -> {
          if (!once.getAndSet(true)) {
            whenSlow.run();
          }
        });
  }

  public Duration timeLeft() {
    return timeout.minusNanos(System.nanoTime() - startNanos);
  }
}

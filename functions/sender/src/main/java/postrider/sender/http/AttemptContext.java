package postrider.sender.http;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicBoolean;
import postrider.core.Bytes;
import postrider.core.endpoint.ClientTls;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.endpoint.Identity;
import postrider.core.endpoint.OAuth;
import postrider.core.endpoint.TenantLimits;
import postrider.core.json.Json;
import postrider.core.project.ProjectId;

/**
 * The POSTs of one attempt, which have one deadline between them.
 *
 * @param owner empty for an endpoint that shows its server nothing but headers. Any other shares no
 *     connection and no TLS session
 * @param whenSlow runs beside the wait for an answer that is slow to come
 */
public record AttemptContext(
    String owner,
    ClientTls tls,
    Duration timeout,
    long startNanos,
    Instant slowAt,
    Runnable whenSlow) {
  public static AttemptContext of(
      ProjectId project, EndpointWithSecrets to, Duration timeout, Instant now, Runnable whenSlow) {
    Identity identity = to.secrets().identity();
    boolean plain = identity.oauth2().equals(OAuth.NONE) && identity.tls().equals(ClientTls.NONE);
    String owner =
        plain
            ? ""
            : Bytes.hash(
                Json.of(identity.oauth2().fields())
                    .put("tls", Json.of(identity.tls().fields()))
                    .put("of", project + " " + to.endpoint().id())
                    .toString());
    var once = new AtomicBoolean();
    return new AttemptContext(
        owner,
        identity.tls(),
        timeout,
        System.nanoTime(),
        now.plus(TenantLimits.PATIENCE),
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

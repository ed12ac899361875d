package postrider.destination.http;

import static java.util.Objects.requireNonNullElse;

import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import postrider.core.ErrorCode;
import postrider.core.admission.TenantLimits;
import postrider.core.destination.HttpUrl;
import postrider.core.reply.Capture;
import postrider.destination.AttemptContext;
import postrider.destination.Reply;
import postrider.runtime.Parallel;
import postrider.runtime.settings.Settings;

/**
 * Sends a POST under one deadline. The work runs on another thread, because a socket's timeouts
 * limit neither a DNS lookup nor a reply that trickles in.
 */
@Singleton
public final class Transport implements AutoCloseable {
  /** The status decides the outcome. Reading a short body only lets the connection be reused. */
  private static final Duration TIME_FOR_BODY = Duration.ofMillis(200);

  private static final Duration TIME_TO_CAPTURE = Duration.ofSeconds(1);

  private final Resolver resolver;
  private final AddressGuard guard;

  private final Connections connections;
  private final Parallel parallel;
  private final Clock clock;
  private final ExecutorService threads = Executors.newCachedThreadPool(Parallel.daemons("post"));

  Transport(
      Resolver resolver, AddressGuard guard, Settings settings, Parallel parallel, Clock clock) {
    this.resolver = resolver;
    this.guard = guard;

    this.connections = new Connections(settings);
    this.parallel = parallel;
    this.clock = clock;
  }

  /** The reply includes the start of its body, if that is to be captured. */
  public Reply post(
      AttemptContext attemptContext,
      HttpUrl destination,
      Map<String, String> headers,
      byte[] body,
      Capture capture) {
    boolean capturesBody = capture.maxBytes() > 0;
    Instant slowAt = attemptContext.slowAt();
    var exchange = new Exchange(connections, destination, headers, body, attemptContext);
    var finished = CompletableFuture.runAsync(() -> run(exchange, destination), threads);
    var answered = CompletableFuture.anyOf(exchange.reply(), finished);
    boolean ended = false;
    while (!ended && clock.instant().isBefore(slowAt)) {
      Duration wait = Collections.min(List.of(TenantLimits.SLOW_AFTER, attemptContext.timeLeft()));
      ended = await(exchange, answered, wait) || attemptContext.timeLeft().isNegative();
    }
    Runnable finish =
        () -> {
          if (!await(exchange, answered, attemptContext.timeLeft())
              || !await(exchange, finished, capturesBody ? TIME_TO_CAPTURE : TIME_FOR_BODY)) {
            exchange.cancel();
          }
        };
    Runnable whenSlow = attemptContext.whenSlow();
    boolean quick = clock.instant().isBefore(slowAt);
    parallel.each(quick ? List.of(finish) : List.of(finish, whenSlow), Runnable::run);
    Reply reply = exchange.reply().join();
    return capturesBody && reply.outcome().statusCode() != null
        ? new Reply(reply.outcome(), reply.retryAfterHeader(), exchange.bodySoFar(capture))
        : reply;
  }

  /** Returns whether the work was done in time. */
  private static boolean await(Exchange exchange, CompletableFuture<?> work, Duration time) {
    try {
      work.get(time.toNanos(), TimeUnit.NANOSECONDS);
      return true;
    } catch (TimeoutException e) {
      return false;
    } catch (ExecutionException | InterruptedException e) {
      exchange.cancel();
      // The cause is left out, because its message could quote the URL.
      throw new IllegalStateException(
          "Sending broke off: " + requireNonNullElse(e.getCause(), e).getClass());
    }
  }

  private void run(Exchange exchange, HttpUrl destination) {
    try {
      Optional<InetAddress> literal = AddressGuard.literal(destination.host());
      List<InetAddress> usable =
          (literal.isPresent() ? List.of(literal.get()) : resolver.resolve(destination.host()))
              .stream()
                  .filter(address -> guard.permits(destination, address))
                  // Lambda has no outbound IPv6 outside a VPC.
                  .sorted(Comparator.comparing(address -> address instanceof Inet6Address))
                  .toList();
      if (usable.isEmpty()) {
        exchange.fail(
            ErrorCode.DESTINATION_NOT_PUBLIC,
            "The host has no public address. Use one that can be reached from the internet.");
      } else {
        exchange.sendToOneOf(usable);
      }
    } catch (UnknownHostException e) {
      exchange.fail(
          ErrorCode.DNS_ERROR,
          "The host name did not resolve. Check its spelling and its DNS records.");
    }
  }

  @PreDestroy
  @Override
  public void close() {
    threads.shutdown();
    connections.close();
  }
}

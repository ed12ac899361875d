package postrider.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.Socket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import postrider.testing.Receiver;

/** The customers' servers: they check each request, and fail or linger at random. */
final class Receivers implements Receiver.Behaviour {
  private final Fate fate;
  private final Lambda lambda;
  private final Model model;
  private final Logins logins;
  private final Map<String, Double> oddsOfFailing = new HashMap<>();
  private final Map<String, Double> oddsOfLingering = new HashMap<>();
  private final Map<String, List<Span>> requests = new HashMap<>();
  private final Set<KnownEndpoint> dead = new HashSet<>();
  private boolean fixed;

  Receivers(Fate fate, Lambda lambda, Model model) {
    this.fate = fate;
    this.lambda = lambda;
    this.model = model;
    this.logins = new Logins(fate, lambda);
  }

  /** Some go down, and others come back. */
  void changeHealth() {
    oddsOfFailing.clear();
    oddsOfLingering.clear();
  }

  /** It stays down until all are mended. */
  void kill(KnownEndpoint endpoint) {
    dead.add(endpoint);
  }

  void fix() {
    fixed = true;
  }

  /** Runs on the server's thread, while the simulation's own waits for the reply. */
  @Override
  public void answer(Receiver.Request request, Socket socket) throws Exception {
    KnownEndpoint endpoint = model.endpoints.get(request.target().split("/", -1)[1]);
    logins.checkCertificate(endpoint, socket);
    if (request.target().endsWith("/token")) {
      logins.grant(endpoint, request, fate.chance(0.5) && isDown(endpoint)).answer(request, socket);
    } else if (logins.admits(endpoint, request)) {
      receive(endpoint, request).answer(request, socket);
    } else {
      Receiver.Behaviour.status(401).answer(request, socket);
    }
  }

  boolean isDown(KnownEndpoint endpoint) {
    return !fixed
        && (dead.contains(endpoint)
            || fate.chance(
                oddsOfFailing.computeIfAbsent(
                    endpoint.name, name -> fate.oneOf(List.of(0.1, 0.5, 0.5, 1.0)))));
  }

  /** All but its content. */
  void checkRequest(KnownEndpoint endpoint, KnownDelivery delivery) {
    fate.note(delivery + " arrives");
    new OrderingChecks(fate, model).checkIsHead(delivery);
    fate.check(!endpoint.pulled, "a pull endpoint is sent nothing", delivery);
    checkTiming(endpoint, delivery);
  }

  private Receiver.Behaviour receive(KnownEndpoint endpoint, Receiver.Request request) {
    KnownDelivery delivery = model.deliveries.get(request.header("BusinessMode-Delivery-Id"));
    int status = isDown(endpoint) ? fate.oneOf(List.of(302, 410, 429, 500, 503)) : 204;
    fate.check(delivery != null, "a request names its delivery", request.headerLines());
    if (delivery != null) {
      checkContent(request, endpoint, delivery, lambda.current().start);
      checkRequest(endpoint, delivery);
      fate.note("it is answered " + status);
      delivery.answered = status;
    }
    double slowness =
        oddsOfLingering.computeIfAbsent(
            endpoint.name, name -> fate.oneOf(List.of(0.05, 0.05, 0.9)));
    fate.pass(!fixed && fate.chance(slowness) ? fate.between(1, 9) * Fate.SECOND : 1);
    return Receiver.Behaviour.status(
        status, "Retry-After: " + fate.oneOf(List.of(0, 0, 0, 45, 1000)));
  }

  void checkContent(
      Receiver.Request request, KnownEndpoint endpoint, KnownDelivery delivery, long since) {
    KnownEvent event = delivery.event;
    fate.check(
        event.id.equals(request.header("BusinessMode-Event-Id"))
            && event.project.equals(endpoint.project)
            && (endpoint.id == null
                || (endpoint.id.equals(delivery.endpoint) && isSigned(request, endpoint))),
        "a delivery id stays with its event and endpoint",
        delivery);
    fate.check(
        endpoint
            .bodyFormat
            .during(new Span(since, fate.now()))
            .anyMatch(
                format ->
                    request
                        .body()
                        .equals(
                            Map.of("data", event.data, "template", "[" + event.data + "]")
                                .getOrDefault(format, event.envelope()))),
        "a body changes only with its endpoint",
        delivery);
  }

  private boolean isSigned(Receiver.Request request, KnownEndpoint endpoint) {
    if (!endpoint.signsBody) {
      return request.isSignedWith(endpoint.secret);
    }
    fate.reached.add(Feature.BODY_SIGNED);
    byte[] signature = request.hmac(endpoint.secret.getBytes(UTF_8), "");
    return HexFormat.of().formatHex(signature).equals(request.header("X-Webhook-Signature"));
  }

  private void checkTiming(KnownEndpoint endpoint, KnownDelivery delivery) {
    Lambda.Run run = lambda.current();
    var span = new Span(run.start, fate.now());
    fate.check(
        delivery.leaseHolder == run
            && delivery.answered == 0
            && fate.now() < delivery.row.number("lease"),
        "each request has a lease of its own",
        delivery);
    fate.check(
        endpoint.paused.during(span).anyMatch(paused -> !paused),
        "a paused endpoint gets nothing",
        delivery);
    fate.check(
        endpoint.disabledInSvix.during(span).anyMatch(disabled -> !disabled),
        "an endpoint that is disabled through the Svix API gets nothing",
        delivery);
    fate.check(
        run.start < model.erased.getOrDefault(endpoint.project, Long.MAX_VALUE),
        "an erased project sends nothing",
        delivery);
    fate.check(
        !model.isCovered(delivery.event, Math.max(run.start, fate.now() - 5 * Fate.SECOND)),
        "an erasure holds before its job has run",
        delivery);
    fate.check(run.start <= endpoint.deletedBy, "a deleted endpoint gets nothing", delivery);
    fate.check(
        run.start <= delivery.event.erasedAt, "an erased event is never sent again", delivery);
    if (endpoint.rate > 0) {
      // A request's token was taken at some time since its sender started.
      List<Span> all = requests.computeIfAbsent(endpoint.name, name -> new ArrayList<>());
      all.add(span);
      for (Span first : all) {
        long count = all.stream().filter(other -> other.start() >= first.start()).count();
        fate.check(
            count * Fate.SECOND <= endpoint.rate * (fate.now() - first.start() + Fate.SECOND),
            "a rate limit holds",
            endpoint);
      }
    }
  }
}

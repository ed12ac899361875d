package postrider.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static postrider.simulation.SimulationContext.SECOND;

import java.net.Socket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import postrider.testing.Receiver;

/**
 * Simulates the customers' servers, which check each request, and fail or answer slowly at random.
 */
final class Receivers implements Receiver.Behaviour {
  private final SimulationContext sim;
  private final Lambda lambda;
  private final Model model;
  private final ClientAuthentication authentication;
  private final Map<String, Double> oddsOfFailing = new HashMap<>();
  private final Map<String, Double> oddsOfSlowReply = new HashMap<>();
  private final Map<String, List<Span>> requests = new HashMap<>();
  private final Set<KnownEndpoint> dead = new HashSet<>();
  private boolean fixed;

  Receivers(SimulationContext sim, Lambda lambda, Model model) {
    this.sim = sim;
    this.lambda = lambda;
    this.model = model;
    this.authentication = new ClientAuthentication(sim, lambda);
  }

  /** Some receivers go down, and others come back. */
  void changeHealth() {
    oddsOfFailing.clear();
    oddsOfSlowReply.clear();
  }

  /** The endpoint stays down until all receivers are fixed. */
  void kill(KnownEndpoint endpoint) {
    dead.add(endpoint);
  }

  void fix() {
    fixed = true;
  }

  /** Runs on the server's thread, while the simulation's thread waits for the reply. */
  @Override
  public void answer(Receiver.Request request, Socket socket) throws Exception {
    KnownEndpoint endpoint = model.endpoints.get(request.target().split("/", -1)[1]);
    authentication.checkCertificate(endpoint, socket);
    if (request.target().endsWith("/token")) {
      authentication
          .grant(endpoint, request, sim.chance(0.5) && isDown(endpoint))
          .answer(request, socket);
    } else if (authentication.acceptsToken(endpoint, request)) {
      receive(endpoint, request).answer(request, socket);
    } else {
      Receiver.Behaviour.status(401).answer(request, socket);
    }
  }

  boolean isDown(KnownEndpoint endpoint) {
    return !fixed
        && (dead.contains(endpoint)
            || sim.chance(
                oddsOfFailing.computeIfAbsent(
                    endpoint.name, name -> sim.oneOf(List.of(0.1, 0.5, 0.5, 1.0)))));
  }

  /** Checks everything about a request except its content. */
  void checkRequest(KnownEndpoint endpoint, KnownDelivery delivery) {
    sim.log(delivery + " arrives");
    new OrderingChecks(sim, model).checkIsHead(delivery);
    sim.check(!endpoint.pulled, "a pull endpoint is sent nothing", delivery);
    checkTiming(endpoint, delivery);
  }

  private Receiver.Behaviour receive(KnownEndpoint endpoint, Receiver.Request request) {
    KnownDelivery delivery = model.deliveries.get(request.header("BusinessMode-Delivery-Id"));
    int status = isDown(endpoint) ? sim.oneOf(List.of(302, 410, 429, 500, 503)) : 204;
    sim.check(delivery != null, "a request names its delivery", request.headerLines());
    if (delivery != null) {
      checkContent(request, endpoint, delivery, lambda.current().start);
      checkRequest(endpoint, delivery);
      sim.log("it is answered " + status);
      delivery.answered = status;
    }
    double slowness =
        oddsOfSlowReply.computeIfAbsent(endpoint.name, name -> sim.oneOf(List.of(0.05, 0.05, 0.9)));
    sim.pass(!fixed && sim.chance(slowness) ? sim.between(1, 9) * SECOND : 1);
    return Receiver.Behaviour.status(
        status, "Retry-After: " + sim.oneOf(List.of(0, 0, 0, 45, 1000)));
  }

  void checkContent(
      Receiver.Request request, KnownEndpoint endpoint, KnownDelivery delivery, long since) {
    KnownEvent event = delivery.event;
    sim.check(
        event.id.equals(request.header("BusinessMode-Event-Id"))
            && event.project.equals(endpoint.project)
            && (endpoint.id == null
                || (endpoint.id.equals(delivery.endpoint) && isSigned(request, endpoint))),
        "a delivery id stays with its event and endpoint",
        delivery);
    sim.check(
        endpoint
            .bodyFormat
            .during(new Span(since, sim.now()))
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
    sim.reached.add(RarePath.BODY_SIGNED);
    byte[] signature = request.hmac(endpoint.secret.getBytes(UTF_8), "");
    return HexFormat.of().formatHex(signature).equals(request.header("X-Webhook-Signature"));
  }

  private void checkTiming(KnownEndpoint endpoint, KnownDelivery delivery) {
    Lambda.Run run = lambda.current();
    var span = new Span(run.start, sim.now());
    sim.check(
        delivery.leaseHolder == run
            && delivery.answered == 0
            && sim.now() < delivery.row.number("lease"),
        "each request has a lease of its own",
        delivery);
    sim.check(
        endpoint.paused.during(span).anyMatch(paused -> !paused),
        "a paused endpoint gets nothing",
        delivery);
    sim.check(
        endpoint.disabledInSvix.during(span).anyMatch(disabled -> !disabled),
        "an endpoint that is disabled through the Svix API gets nothing",
        delivery);
    sim.check(
        run.start < model.erased.getOrDefault(endpoint.project, Long.MAX_VALUE),
        "an erased project sends nothing",
        delivery);
    sim.check(
        !model.isCovered(delivery.event, Math.max(run.start, sim.now() - 5 * SECOND)),
        "an erasure holds before its job has run",
        delivery);
    sim.check(run.start <= endpoint.deletedBy, "a deleted endpoint gets nothing", delivery);
    sim.check(
        run.start <= delivery.event.erasedAt, "an erased event is never sent again", delivery);
    if (endpoint.rate > 0) {
      // A request took its rate limit token at some time after its sender started.
      List<Span> all = requests.computeIfAbsent(endpoint.name, name -> new ArrayList<>());
      all.add(span);
      for (Span first : all) {
        long count = all.stream().filter(other -> other.start() >= first.start()).count();
        sim.check(
            count * SECOND <= endpoint.rate * (sim.now() - first.start() + SECOND),
            "a rate limit holds",
            endpoint);
      }
    }
  }
}

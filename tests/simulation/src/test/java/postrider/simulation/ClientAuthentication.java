package postrider.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static postrider.simulation.SimulationContext.SECOND;

import java.io.IOException;
import java.net.Socket;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLSocket;
import postrider.core.json.Json;
import postrider.testing.Authority;
import postrider.testing.Receiver;

/**
 * Simulates the customers' token servers, and checks the tokens and certificates that senders
 * present.
 */
final class ClientAuthentication {
  private static final class Token {
    final KnownEndpoint endpoint;
    final int credentialsVersion;
    final long until;
    boolean used;

    Token(KnownEndpoint endpoint, int credentialsVersion, long until) {
      this.endpoint = endpoint;
      this.credentialsVersion = credentialsVersion;
      this.until = until;
    }
  }

  private final SimulationContext sim;
  private final Lambda lambda;
  private final Map<String, Token> tokens = new HashMap<>();

  ClientAuthentication(SimulationContext sim, Lambda lambda) {
    this.sim = sim;
    this.lambda = lambda;
  }

  /** Adds the options that give an endpoint this version of its credentials. */
  static Json options(Json options, KnownEndpoint endpoint, int credentialsVersion) {
    if (endpoint.needsToken) {
      options.put(
          "oauth2",
          Json.object()
              .put("tokenUrl", endpoint.url + "/token")
              .put("clientId", endpoint.name)
              .put("clientSecret", "" + credentialsVersion));
    }
    if (endpoint.needsCertificate) {
      Authority own = Authority.ROOT.issueToClient(endpoint.name + ":" + credentialsVersion, "EC");
      options.put(
          "tls", Json.object().put("clientCertificate", own.pem()).put("clientKey", own.keyPem()));
    }
    return options;
  }

  void checkCertificate(KnownEndpoint endpoint, Socket socket) throws IOException {
    if (socket instanceof SSLSocket tls) {
      sim.reached.add(RarePath.CLIENT_CERTIFICATE);
      credentialsVersionOf(
          endpoint, tls.getSession().getPeerPrincipal().getName().substring("CN=".length()));
    }
  }

  Receiver.Behaviour grant(KnownEndpoint endpoint, Receiver.Request request, boolean down) {
    byte[] client = Base64.getDecoder().decode(request.header("Authorization").split(" ", 2)[1]);
    int credentialsVersion = credentialsVersionOf(endpoint, new String(client, UTF_8));
    if (down) {
      endpoint.refuseSender();
      return Receiver.Behaviour.status(503);
    }
    int seconds = sim.oneOf(List.of(20, 300, 3600));
    String token = "token" + tokens.size();
    tokens.put(
        "Bearer " + token, new Token(endpoint, credentialsVersion, sim.now() + seconds * SECOND));
    String body = Json.object().put("access_token", token).put("expires_in", seconds).toString();
    return Receiver.Behaviour.raw(
        "HTTP/1.1 200 OK\r\nContent-Length: " + body.length() + "\r\n\r\n" + body);
  }

  /** A token that has worked before is sometimes revoked, which must use up no attempt. */
  boolean acceptsToken(KnownEndpoint endpoint, Receiver.Request request) {
    Token token = tokens.get(request.header("Authorization"));
    sim.check(
        endpoint.needsToken
            ? token != null
                && token.endpoint == endpoint
                && isCurrent(endpoint, token.credentialsVersion)
            : token == null,
        "a request has its own endpoint's credentials",
        endpoint);
    if (token == null) {
      return true;
    }
    sim.check(sim.now() < token.until, "no token is used past its expiry", endpoint);
    if (token.used && sim.chance(0.3)) {
      sim.reached.add(RarePath.TOKEN_REVOKED);
      return false;
    }
    token.used = true;
    return true;
  }

  /**
   * A client presents its endpoint's name and the version of its credentials, with a colon between
   * them.
   */
  private int credentialsVersionOf(KnownEndpoint endpoint, String presented) {
    String[] parts = presented.split(":", 2);
    int credentialsVersion = Integer.parseInt(parts[1]);
    sim.check(
        parts[0].equals(endpoint.name) && isCurrent(endpoint, credentialsVersion),
        "a request has its own endpoint's credentials",
        endpoint);
    return credentialsVersion;
  }

  private boolean isCurrent(KnownEndpoint endpoint, int credentialsVersion) {
    return endpoint
        .credentialsVersion
        .during(new Span(lambda.current().start, sim.now()))
        .anyMatch(one -> one == credentialsVersion);
  }
}

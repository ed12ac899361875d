package postrider.cli;

import static java.util.Objects.requireNonNull;

import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import postrider.client.Answer;
import postrider.client.Stop;
import postrider.core.json.Json;
import postrider.core.signing.Scheme;
import postrider.dev.Cleanup;

@Command(
    name = "listen",
    description =
        "Receive the project's webhooks here: register, verify, print, and delete the endpoint on exit.")
public final class ListenCommand implements Callable<Integer> {
  @Mixin @Nullable Remote options;

  @Option(
      names = "--port",
      description =
          "Be sent to at this port, on loopback. Default: pull, which needs no port or tunnel.")
  int port;

  @Option(names = "--public-url", paramLabel = "URL", description = "Your own tunnel to --port.")
  @Nullable String publicUrl;

  @Option(
      names = "--forward",
      paramLabel = "PORT|URL",
      description = "Pass verified requests on to this machine, and answer as it does.")
  @Nullable String forward;

  @Option(
      names = "--secret",
      description =
          "Sign with this secret, so that your own receiver can keep one. Default: a new one.")
  @Nullable String secret;

  @Option(
      names = "--types",
      split = ",",
      paramLabel = "TYPE",
      description = "Only these event types; 'invoice.*' works.")
  @Nullable List<String> types;

  @Override
  public Integer call() throws InterruptedException {
    Remote remote = requireNonNull(options);
    if (port != 0 && publicUrl == null && !remote.isLocal()) {
      throw new Stop(
          Stop.USAGE,
          "A deployed stack cannot reach this machine. Leave out --port, or start a tunnel to it and give --public-url.");
    }
    if (port < 0 || port > 65_535 || (publicUrl != null && port == 0)) {
      throw new Stop(
          Stop.USAGE,
          "--port must be from 1 to 65535. With --public-url, it is the port that your tunnel leads to.");
    }
    Optional<Forward> target = Optional.ofNullable(forward).map(Forward::new);
    String endpoints = remote.path("/webhook-endpoints");
    // The secret is made here, so that the listener can verify from the moment that the endpoint
    // exists.
    String signingSecret =
        secret != null ? secret : Scheme.TIMESTAMPED.generate(new SecureRandom()).text();

    try (Cleanup cleanup = Cleanup.alsoAtExit()) {
      var listener = new Listener(remote, signingSecret, target);
      Optional<ListeningPort> server =
          Optional.of(port)
              .filter(own -> own != 0)
              .map(own -> cleanup.add(new ListeningPort(own, listener)));
      Json request =
          Json.object()
              .put("name", "postrider listen")
              .put("kind", server.isPresent() ? "http" : "pull")
              .put(
                  "url",
                  publicUrl != null ? publicUrl : server.map(ListeningPort::url).orElse(null))
              .put("eventTypes", types)
              // These override the stack's defaults for new endpoints.
              .put("signatureScheme", "timestamped")
              .put("bodyFormat", "envelope")
              .put("template", null)
              .put("signingSecret", signingSecret);
      Answer endpoint =
          remote
              .api()
              .with("Idempotency-Key", UUID.randomUUID().toString())
              .post(endpoints, request)
              .ok();
      String path = endpoints + "/" + endpoint.text("id");
      cleanup.add(() -> delete(remote, path, endpoint.text("id")));
      remote.terminal.note(
          "Listening "
              + server.map(any -> "at " + endpoint.text("url") + " ").orElse("")
              + "as "
              + endpoint.text("id")
              + ". Ctrl-C deletes the endpoint.");
      target.ifPresent(
          app ->
              remote.terminal.note(
                  "Forwarding to " + app + ", which can verify with the secret " + signingSecret));
      if (server.isPresent()) {
        server.get().awaitClosedOutput();
      } else {
        new Puller(remote.api().as(endpoint.text("pullToken")), path, listener, cleanup::isClosed)
            .run();
      }
      return 0;
    }
  }

  private static void delete(Remote remote, String path, String id) {
    try {
      Answer answer = remote.api().call("DELETE", path, new byte[0]);
      if (answer.status() != 404) {
        answer.ok();
      }
    } catch (Stop stop) {
      throw new Stop(
          "The endpoint is still there: DELETE " + path + " failed. " + stop.getMessage());
    }
    remote.terminal.note("Deleted " + id + ".");
  }
}

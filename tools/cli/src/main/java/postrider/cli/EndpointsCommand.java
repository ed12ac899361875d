package postrider.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import postrider.client.Answer;
import postrider.core.json.Json;

@Command(
    name = "endpoints",
    description = "See who is failing, and look after endpoints. An alias works in place of an id.")
final class EndpointsCommand {
  @Command(description = "List the project's endpoints.")
  void list(@Mixin Remote remote) {
    remote.list(
        remote.path("/webhook-endpoints"),
        "id",
        "alias",
        "name",
        "status",
        "hold",
        "muted",
        "health.state");
  }

  @Command(description = "List the failing endpoints of all projects.")
  void failing(@Mixin Remote remote) {
    remote.list(
        "/webhook-endpoints?health=failing",
        "projectId",
        "id",
        "name",
        "health.failingSince",
        "health.lastErrorCode");
  }

  @Command(description = "Change an endpoint's alias or metadata.")
  void change(
      @Mixin Remote remote,
      @Parameters(paramLabel = "ENDPOINT", description = "Its id or alias.") String id,
      @Option(names = "--alias", paramLabel = "ALIAS", description = "Empty for none.")
          @Nullable String alias,
      @Mixin MetadataOption metadata) {
    patch(
        remote,
        id,
        metadata.addedTo(MetadataOption.withRemovable(Json.object(), "alias", alias)),
        "Changed");
  }

  @Command(description = "Make no deliveries to it of the events that are published from now on.")
  void mute(
      @Mixin Remote remote,
      @Parameters(paramLabel = "ENDPOINT", description = "Its id or alias.") String id) {
    patch(remote, id, Json.object().put("muted", true), "Muted");
  }

  @Command(description = "Make deliveries to a muted endpoint again. A replay can fill the gap.")
  void unmute(
      @Mixin Remote remote,
      @Parameters(paramLabel = "ENDPOINT", description = "Its id or alias.") String id) {
    patch(remote, id, Json.object().put("muted", false), "Unmuted");
  }

  @Command(description = "Delete an endpoint for good. Its pending deliveries fail.")
  void delete(
      @Mixin Remote remote,
      @Parameters(paramLabel = "ENDPOINT", description = "Its id or alias.") String id) {
    remote.report(remote.call("DELETE", path(remote, id), ""), "Deleted " + id + ".");
  }

  @Command(description = "Stage the next signing secret, and print it.")
  void rotate(
      @Mixin Remote remote,
      @Parameters(paramLabel = "ENDPOINT", description = "Its id or alias.") String id,
      @Option(names = "--secret", paramLabel = "SECRET", description = "Default: a new one.")
          @Nullable String secret,
      @Option(
              names = "--activate-after",
              paramLabel = "SECONDS",
              description = "When it takes over. By default, only at activate.")
          @Nullable Long seconds) {
    Answer endpoint =
        remote.call(
            "POST",
            path(remote, id) + "/rotate-secret",
            Json.object().put("signingSecret", secret).put("activateAfterSeconds", seconds));
    remote.report(endpoint, endpoint.text("signingSecret"));
  }

  @Command(description = "Switch to the staged signing secret.")
  void activate(
      @Mixin Remote remote,
      @Parameters(paramLabel = "ENDPOINT", description = "Its id or alias.") String id) {
    Answer endpoint = remote.call("POST", path(remote, id) + "/activate-secret", "");
    remote.report(endpoint, "It now signs with " + endpoint.text("secretPrefix") + "...");
  }

  @Command(description = "Send a test event to it alone, and print the event's id.")
  void test(
      @Mixin Remote remote,
      @Parameters(paramLabel = "ENDPOINT", description = "Its id or alias.") String id,
      @Option(
              names = "--type",
              paramLabel = "TYPE",
              description = "Send the catalog's example of this type.")
          @Nullable String type) {
    Answer event = remote.call("POST", path(remote, id) + "/test", Json.object().put("type", type));
    remote.report(event, event.text("id"));
  }

  private static void patch(Remote remote, String id, Json change, String done) {
    remote.report(remote.call("PATCH", path(remote, id), change), done + " " + id + ".");
  }

  static String path(Remote remote, String id) {
    return remote.path("/webhook-endpoints" + Remote.step(id));
  }
}

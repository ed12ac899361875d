package postrider.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import postrider.client.Answer;
import postrider.core.json.Json;

@Command(name = "portal", description = "Hand out links to the console, and set its look.")
final class PortalCommand {
  @Command(description = "Print a link that opens the console for the project alone.")
  void link(
      @Mixin Remote remote,
      @Parameters(
              paramLabel = "SUBJECT",
              description = "Who it is for, as the audit log is to name them.")
          String subject,
      @Option(
              names = "--role",
              paramLabel = "ROLE",
              description = "editor (the default) or viewer.")
          @Nullable String role,
      @Option(
              names = "--seconds",
              paramLabel = "N",
              description = "How long it lasts. Default: 3600.")
          @Nullable Long seconds) {
    Answer link =
        remote.call(
            "POST",
            remote.path("/portal-links"),
            Json.object()
                .put("subject", subject)
                .put("role", role)
                .put("expiresInSeconds", seconds));
    remote.report(link, link.text("consoleUrl"));
  }

  @Command(description = "End all of the project's links.")
  void revoke(@Mixin Remote remote) {
    remote.report(
        remote.call("POST", remote.path("/portal-links/revoke"), ""),
        "The links of " + remote.project() + " have ended.");
  }

  @Command(description = "Print the look and the origins, as JSON.")
  void show(@Mixin Remote remote) {
    remote.terminal.printJson(remote.call("GET", "/portal", "").body());
  }

  @Command(
      description =
          "Change the look or the origins. What is not given stays, and an empty value removes it.")
  void change(
      @Mixin Remote remote,
      @Option(names = "--name", paramLabel = "NAME") @Nullable String name,
      @Option(names = "--color", paramLabel = "#RRGGBB") @Nullable String color,
      @Option(names = "--logo", paramLabel = "FILE", description = "A PNG of up to 64 KiB.")
          @Nullable String logo,
      @Option(
              names = "--origins",
              split = ",",
              paramLabel = "ORIGIN",
              description = "Who may frame the console, and call the API from a browser.")
          @Nullable List<String> origins)
      throws IOException {
    Json body =
        Json.object()
            .putUnlessNull(
                "origins",
                origins == null ? null : origins.stream().filter(one -> !one.isEmpty()).toList());
    MetadataOption.withRemovable(body, "name", name);
    MetadataOption.withRemovable(body, "color", color);
    MetadataOption.withRemovable(
        body,
        "logo",
        logo == null || logo.isEmpty()
            ? logo
            : "data:image/png;base64,"
                + Base64.getEncoder().encodeToString(Files.readAllBytes(Path.of(logo))));
    remote.report(remote.call("PATCH", "/portal", body), "Changed the portal.");
  }
}

package postrider.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import postrider.client.Answer;
import postrider.core.json.Json;

@Command(name = "projects", description = "List, find, create and change projects.")
final class ProjectsCommand {
  @Command(description = "List the projects that the credential sees.")
  void list(
      @Mixin Remote remote,
      @Parameters(paramLabel = "TEXT", arity = "0..1", description = "Any part of a name or an id.")
          @Nullable String text) {
    remote.list("/projects?" + Remote.filter("q", text), "id", "name", "alertEmail", "createdAt");
  }

  @Command(description = "Create a project, and print its id.")
  void create(
      @Mixin Remote remote,
      @Parameters(paramLabel = "NAME") String name,
      @Option(names = "--id", paramLabel = "ID", description = "Your own id for the tenant.")
          @Nullable String id,
      @Option(names = "--alert-email", paramLabel = "ADDRESS") @Nullable String email,
      @Mixin MetadataOption metadata) {
    Answer project =
        remote.call(
            "POST",
            "/projects",
            metadata.addedTo(
                Json.object().put("id", id).put("name", name).put("alertEmail", email)));
    remote.report(project, project.text("id"));
  }

  @Command(description = "Change the project.")
  void change(
      @Mixin Remote remote,
      @Option(names = "--name", paramLabel = "NAME") @Nullable String name,
      @Option(names = "--alert-email", paramLabel = "ADDRESS", description = "Empty for none.")
          @Nullable String email,
      @Mixin MetadataOption metadata) {
    Answer project =
        remote.call(
            "PATCH",
            remote.path(""),
            metadata.addedTo(
                MetadataOption.withRemovable(
                    Json.object().putUnlessNull("name", name), "alertEmail", email)));
    remote.report(project, "Changed " + project.text("id") + ".");
  }
}

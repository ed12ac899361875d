package postrider.service.project;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import postrider.core.Refusal;
import postrider.core.Times;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.core.job.Task;
import postrider.core.project.ApiKey;
import postrider.core.project.OtherNames;
import postrider.core.project.Profile;
import postrider.core.project.Project;
import postrider.core.project.Rights;
import postrider.service.Commit;
import postrider.service.job.Jobs;
import postrider.store.Transactions;
import postrider.store.Write;
import postrider.store.erasure.ProjectPurger;
import postrider.store.project.ApiKeyStore;
import postrider.store.project.ProjectNames;
import postrider.store.project.ProjectStore;

/** Creates and erases projects, and issues API keys. */
@Singleton
public record Projects(
    ProjectStore projects,
    ProjectNames projectNames,
    Transactions transactions,
    ApiKeyStore keys,
    ProjectPurger purger,
    Jobs jobs,
    Clock clock,
    RandomGenerator random) {
  /** A new API key, with the text that is never stored. */
  public record Issued(ApiKey key, String text) {
    @Override
    public String toString() {
      return key.id();
    }
  }

  public Project create(
      Optional<ProjectId> id, Profile profile, OtherNames names, Commit<Project> commit) {
    ProjectId chosen = id.orElseGet(() -> ProjectId.random(random));
    var project = new Project(chosen, profile, clock.instant(), 0, names, false);
    var writes = new ArrayList<>(List.of(projects.adding(project)));
    writes.addAll(projectNames.moving(project, OtherNames.NONE, names));
    if (commit.of(project, project.id(), writes).isPresent()) {
      String why =
          "The project 'id' %s is taken, by a project that exists or is still being erased.";
      throw Refusal.conflict("project_id_taken", why.formatted(project.id())).about("id");
    }
    return project;
  }

  public void rename(Project project, OtherNames next) {
    if (next.equals(project.names())) {
      return;
    }
    var writes = new ArrayList<>(List.of(projectNames.changing(project, next)));
    writes.addAll(projectNames.moving(project, project.names(), next));
    Optional<Write> failed = transactions.commit(writes);
    if (failed.isPresent()) {
      throw Refusal.conflict(
          "project_id_taken",
          failed.get().equals(writes.get(0))
              ? "Another call has just changed the 'uid'."
              : "That 'uid' is taken, by a project that exists or is still being erased.");
    }
  }

  /** Returns the project that a request body names, or refuses if it does not exist. */
  public Project require(ProjectId named) {
    return projects.find(named).orElseThrow(Projects::noneNamed);
  }

  public static Refusal noneNamed() {
    return new Refusal(
        Refusal.Kind.NOT_FOUND, "not_found", "No project has the id given in 'projectId'.");
  }

  /** The project counts as absent once this returns, and a job removes its rows. */
  public void erase(ProjectId project) {
    Job job = jobs.create(null, new Task.PurgeProject(project));
    var unused = jobs.start(job, List.of(purger.beginning(project, job.id())));
  }

  public Issued issueKey(String name, Rights rights, Commit<Issued> commit) {
    Optional.ofNullable(rights.project()).ifPresent(this::require);
    if (rights.hasExpiredAt(clock.instant())) {
      throw Refusal.field(
          "expiresAt", "must be in the future; it is now " + Times.format(clock.instant()) + ".");
    }
    String text = ApiKey.generate(random);
    var issued = new Issued(ApiKey.of(text, name, rights, clock.instant()), text);
    var unused = commit.of(issued, rights.project(), List.of(keys.adding(issued.key())));
    return issued;
  }
}

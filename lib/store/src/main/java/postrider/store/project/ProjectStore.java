package postrider.store.project;

import jakarta.inject.Singleton;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.id.ProjectId;
import postrider.core.project.EmailAddress;
import postrider.core.project.OtherNames;
import postrider.core.project.Profile;
import postrider.core.project.Project;
import postrider.core.project.Subject;
import postrider.store.Write;
import postrider.store.list.ListPage;
import postrider.store.list.ListSource;
import postrider.store.list.Lists;
import postrider.store.list.PageRequest;
import postrider.store.table.Clause;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;

/** Stores and lists projects. */
@Singleton
public record ProjectStore(ControlTable table, Lists lists, RandomGenerator random) {
  private static final String LIST = "projects";

  /** How many projects a search looks at in one round. */
  private static final int SEARCHED = 500;

  /** The write's condition fails if the id is taken. */
  public Write adding(Project project) {
    // The version starts at a random value, so that no cache takes a new project for an erased one.
    return table.putting(
        ControlTable.listed(
                table.projectKey(project.id()), LIST, project.id().value(), project.createdAt())
            .set(ControlTable.NAME, project.profile().name())
            .set(ControlTable.METADATA, project.profile().metadata().text())
            .set(ControlTable.ALERT_EMAIL, emailOf(project.profile()))
            .set(ControlTable.UID, project.names().uid())
            .set(ControlTable.FORMER_ID, project.names().formerId())
            .set(ControlTable.ENDPOINTS_VERSION, random.nextLong())
            .set(ControlTable.ACTIVE_ENDPOINTS, 0L)
            .set(Column.REVISION, random.nextLong()),
        Clause.ABSENT);
  }

  /** Writes only what differs, so that changes of different fields do not undo each other. */
  public void change(Project project, Profile next) {
    Profile before = project.profile();
    var changes = new LinkedHashMap<Column<?>, @Nullable Object>();
    changes.put(Column.REVISION, random.nextLong());
    if (!next.name().equals(before.name())) {
      changes.put(ControlTable.NAME, next.name());
    }
    if (!next.metadata().equals(before.metadata())) {
      changes.put(ControlTable.METADATA, next.metadata().text());
    }
    if (!Objects.equals(next.alertEmail(), before.alertEmail())) {
      changes.put(ControlTable.ALERT_EMAIL, emailOf(next));
    }
    table.update(table.projectKey(project.id()), Clause.setting(changes), Clause.PRESENT);
  }

  private static @Nullable String emailOf(Profile profile) {
    return profile.alertEmail() == null ? null : profile.alertEmail().value();
  }

  public Optional<Project> find(ProjectId project) {
    return table.projectKey(project).get().flatMap(ProjectStore::read);
  }

  /** Empty if it is gone, or if the index does not show it yet. A digest begins with a time. */
  public Optional<ProjectId> withDigest(String digest) {
    return table.first(ControlTable.BY_TIME, LIST, digest).map(ControlTable::projectOf);
  }

  /** Returns false once the project is being erased, and also if a new project has taken its id. */
  public boolean isLive(ProjectId project, String digest) {
    Optional<Row> live = table.projectKey(project).get().filter(ControlTable::isLiveProject);
    return live.isPresent() && digestOf(live.get()).equals(digest);
  }

  /** Returns the project's creation time followed by a hash of its id. */
  public static String digestOf(Row project) {
    return project.get(ControlTable.POSITION);
  }

  /** Lists all projects, or those that match the text. One with exactly that id comes first. */
  public ListPage<Project> list(Optional<String> text, PageRequest request) {
    Optional<ProjectId> exact = text.flatMap(ProjectId::parse);
    List<Project> first =
        exact.filter(id -> request.cursor() == null).flatMap(this::find).stream().toList();
    ListPage<Project> rest =
        lists.rows(
            searched(ListSource.of(table, LIST), text),
            request.limited(request.limit() - first.size()),
            row -> found(row, text).filter(project -> !exact.equals(Optional.of(project.id()))));
    return new ListPage<>(
        Stream.concat(first.stream(), rest.items().stream()).toList(), rest.nextCursor());
  }

  /** Returns the project's position in the list of projects. */
  public static String positionOf(Project project) {
    return ControlTable.position(project.id().value(), project.createdAt());
  }

  /** Returns one project a page, from the index alone, so that no damaged row can stop a job. */
  public ListPage<ProjectId> nextId(String checkpoint) {
    return lists.page(
        ListSource.of(table, LIST),
        PageRequest.resuming(LIST, checkpoint, 1),
        keys -> key -> Optional.of(ControlTable.projectOf(key)));
  }

  /** The projects of which the subject is a member now, whatever the index still says. */
  public ListPage<Project> listOf(Subject subject, Optional<String> text, PageRequest request) {
    return lists.acrossProjects(
        searched(ListSource.tagged(table, MemberStore.tagOf(subject)), text),
        request,
        table::keyOf,
        (member, project) -> found(project, text));
  }

  private static ListSource searched(ListSource all, Optional<String> text) {
    return text.map(
            part -> all.named(ListSource.name(all.name(), Map.of("q", text))).scanning(SEARCHED))
        .orElse(all);
  }

  private static Optional<Project> found(Row row, Optional<String> text) {
    return read(row).filter(project -> text.map(project::isFoundBy).orElse(true));
  }

  public static Optional<Project> read(Row row) {
    return row.decode(ProjectStore::decode);
  }

  private static Optional<Project> decode(Row row) {
    if (!ControlTable.isLiveProject(row)) {
      return Optional.empty();
    }
    EmailAddress email = row.find(ControlTable.ALERT_EMAIL).map(EmailAddress::new).orElse(null);
    return Optional.of(
        new Project(
            new ProjectId(row.get(ControlTable.ID)),
            new Profile(row.get(ControlTable.NAME), ControlTable.metadataOf(row), email),
            row.time(ControlTable.CREATED_AT),
            row.find(ControlTable.REVOCATIONS).orElse(0L),
            new OtherNames(
                row.find(ControlTable.UID).orElse(null),
                row.find(ControlTable.FORMER_ID).orElse(null)),
            row.find(ControlTable.ORDERED_ENDPOINTS).isPresent()));
  }
}

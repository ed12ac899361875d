package postrider.store.project;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.Optional;
import postrider.core.Bytes;
import postrider.core.Text;
import postrider.core.id.ProjectId;
import postrider.core.project.Member;
import postrider.core.project.Project;
import postrider.core.project.Role;
import postrider.core.project.Subject;
import postrider.store.list.ListPage;
import postrider.store.list.ListSource;
import postrider.store.list.Lists;
import postrider.store.list.PageRequest;
import postrider.store.table.Clause;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;
import postrider.store.table.StoredRecord;

/** Who is a member of which project. */
@Singleton
public record MemberStore(ControlTable table, Lists lists) {

  /** The role is absent for an editor. */
  record Stored(String id, Optional<String> role, Instant at) implements StoredRecord {
    Member member() {
      Role given = role.map(code -> Text.choice("role", code, Role.class)).orElse(Role.EDITOR);
      return new Member(new Subject(id), given, at);
    }
  }

  /** A member that exists keeps the time at which it was added, and takes the role. */
  public void add(Project project, Member member) {
    giveRole(project, read(table.putIfAbsent(row(project, member))), member.role());
  }

  /**
   * Changes an existing member's role, if one is given, and returns whether the subject is a
   * member.
   */
  public boolean change(Project project, Subject subject, Optional<Role> role) {
    Optional<Member> known = key(project.id(), subject).get().map(MemberStore::read);
    return known.isPresent() && giveRole(project, known.get(), role.orElse(known.get().role()));
  }

  private boolean giveRole(Project project, Member known, Role role) {
    // The condition keeps this from undoing a concurrent removal.
    return known.role() == role
        || table.put(
            row(project, new Member(known.subject(), role, known.createdAt())), Clause.PRESENT);
  }

  private Row row(Project project, Member member) {
    Subject subject = member.subject();
    var role = Optional.of(member.role()).filter(given -> given != Role.EDITOR).map(Text::code);
    return ControlTable.listed(
            key(project.id(), subject), listOf(project.id()), subject.value(), member.createdAt())
        .with(new Stored(subject.value(), role, member.createdAt()))
        .set(ControlTable.TAG, tagOf(subject))
        .set(ControlTable.TAG_POSITION, ProjectStore.positionOf(project));
  }

  /** Adding a member again changes nothing. Returns the stored role. */
  public Role addUnlessKnown(Project project, Member member) {
    return read(table.putIfAbsent(row(project, member))).role();
  }

  public void remove(ProjectId project, Subject subject) {
    table.delete(key(project, subject));
  }

  public Optional<Role> roleOf(ProjectId project, Subject subject) {
    return key(project, subject).get().map(row -> read(row).role());
  }

  public ListPage<Member> list(ProjectId project, PageRequest request) {
    return lists.rows(
        ListSource.of(table, listOf(project)), request, row -> Optional.of(read(row)));
  }

  private static Member read(Row row) {
    return row.decode(own -> own.as(Stored.class).member());
  }

  /** The subject is hashed, because 255 characters can nearly fill a sort key's 1,024 bytes. */
  private RowKey key(ProjectId project, Subject subject) {
    return table.key(project, "member#" + Bytes.hash(subject.value()));
  }

  static String tagOf(Subject subject) {
    return "subject#" + subject;
  }

  private static String listOf(ProjectId project) {
    return "members#" + project;
  }
}

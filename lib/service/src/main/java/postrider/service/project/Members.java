package postrider.service.project;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.project.Member;
import postrider.core.project.Project;
import postrider.core.project.Role;
import postrider.core.project.Subject;
import postrider.store.project.MemberStore;

/** Adds members to a project, and changes their roles. */
@Singleton
public record Members(MemberStore store, Clock clock) {
  /** What the caller believes of the subject, so that it does not undo a colleague's change. */
  public enum Expect {
    NEW,
    EXISTING
  }

  /** With no role given, a new member is an editor, and one that exists keeps its role. */
  public void put(Project project, Subject subject, Optional<Role> role, @Nullable Expect expect) {
    var member = new Member(subject, role.orElse(Role.EDITOR), clock.instant());
    if (expect == Expect.EXISTING) {
      if (!store.change(project, subject, role)) {
        throw Refusal.conflict(
            "not_a_member", "The subject is not a member, so nothing was changed. Add it first.");
      }
    } else if (expect == null && role.isPresent()) {
      store.add(project, member);
    } else {
      Role storedRole = store.addUnlessKnown(project, member);
      // With the same role this may be a repeat, and the caller has what it asked for.
      if (expect == Expect.NEW && storedRole != member.role()) {
        String why =
            "A member with this 'subject' exists already, with the role %s. Change that member's role instead.";
        throw Refusal.conflict("already_a_member", why.formatted(Text.code(storedRole)));
      }
    }
  }
}

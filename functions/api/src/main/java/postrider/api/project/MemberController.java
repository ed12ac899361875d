package postrider.api.project;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.RequestBean;
import io.micronaut.http.annotation.Status;
import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.api.access.Access;
import postrider.api.http.Page;
import postrider.api.http.Paging;
import postrider.api.http.Routes;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.core.project.Member;
import postrider.core.project.Role;
import postrider.core.project.Subject;
import postrider.runtime.json.Fields;
import postrider.store.project.MemberStore;

// A subject is never in a path, which API Gateway cuts at a '?', even an encoded one.
@Controller("/projects/{projectId}/members")
@Routes
@Tag(name = "Members")
record MemberController(MemberStore members, Clock clock) {
  @Serdeable.Serializable
  @Schema(name = "Member")
  record View(String subject, String role, Instant createdAt) {}

  @Schema(name = "MemberSubject")
  record Named(@Schema(minLength = 1, maxLength = 255, pattern = "^[^/]+$") String subject) {
    static Subject read(Fields body) {
      return new Subject(body.only("subject").text("subject"));
    }
  }

  /**
   * @param role a new member is an editor by default, and one that exists keeps its role
   * @param expect 'new' never changes a member's role, and 'existing' never adds a member
   */
  record NewMember(
      @Schema(minLength = 1, maxLength = 255, pattern = "^[^/]+$") String subject,
      @Nullable String role,
      @Schema(
              type = "string",
              allowableValues = {"new", "existing"})
          @Nullable String expect) {}

  enum Expect {
    NEW,
    EXISTING
  }

  /** Makes a subject a member, or changes its role. */
  @Post
  @Status(HttpStatus.NO_CONTENT)
  void createMember(
      Access.Owner access, @Body @Schema(implementation = NewMember.class) Fields body) {
    var subject = new Subject(body.only("subject", "role", "expect").text("subject"));
    Optional<Role> role = body.choice("role", Role.class);
    Expect expect = body.choice("expect", Expect.class).orElse(null);
    var member = new Member(subject, role.orElse(Role.EDITOR), clock.instant());
    if (expect == Expect.EXISTING) {
      if (!members.change(access.project(), subject, role)) {
        throw Refusal.conflict(
            "not_a_member", "The subject is not a member, so nothing was changed. Add it first.");
      }
    } else if (expect == null && role.isPresent()) {
      members.add(access.project(), member);
    } else {
      Role storedRole = members.addUnlessKnown(access.project(), member);
      // With the same role this may be a repeat, and the caller has what it asked for.
      if (expect == Expect.NEW && storedRole != member.role()) {
        throw Refusal.conflict(
            "already_a_member",
            "A member with this 'subject' exists already, with the role "
                + Text.code(storedRole)
                + ". Change that member's role instead.");
      }
    }
    access.auditLog().changed("member.add", subject.value());
  }

  /** Removes a member, whose next call then fails. */
  @Post("/remove")
  @Status(HttpStatus.NO_CONTENT)
  void deleteMember(Access.Owner access, @Body @Schema(implementation = Named.class) Fields body) {
    Subject subject = Named.read(body);
    members.remove(access.project().id(), subject);
    access.auditLog().changed("member.remove", subject.value());
  }

  /** Lists the members. */
  @Get
  Page<View> listMembers(Access.Owner access, @RequestBean Paging paging) {
    return Page.of(
        members.list(access.project().id(), paging.request()),
        member -> new View(member.subject().value(), Text.code(member.role()), member.createdAt()));
  }
}

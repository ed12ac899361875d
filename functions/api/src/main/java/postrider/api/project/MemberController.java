package postrider.api.project;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Delete;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Put;
import io.micronaut.http.annotation.RequestBean;
import io.micronaut.http.annotation.Status;
import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.time.Instant;
import postrider.api.access.Access;
import postrider.api.http.Page;
import postrider.api.http.Paging;
import postrider.api.http.Routes;
import postrider.core.project.Member;
import postrider.core.project.Subject;
import postrider.store.project.MemberStore;

@Controller("/projects/{projectId}/members")
@Routes
@Tag(name = "Members")
final class MemberController {
  @Serdeable.Serializable
  @Schema(name = "Member")
  record View(String subject, Instant createdAt) {}

  private final MemberStore members;
  private final Clock clock;

  MemberController(MemberStore members, Clock clock) {
    this.members = members;
    this.clock = clock;
  }

  /** Makes a subject a member. */
  @Put("/{subject}")
  @Status(HttpStatus.NO_CONTENT)
  void addMember(Access.ProjectAdmin access, String subject) {
    members.add(access.project(), new Member(new Subject(subject), clock.instant()));
    access.audit().changed("member.add", subject);
  }

  /** Removes a member, whose next call then fails. */
  @Delete("/{subject}")
  @Status(HttpStatus.NO_CONTENT)
  void removeMember(Access.ProjectAdmin access, String subject) {
    members.remove(access.project().id(), new Subject(subject));
    access.audit().changed("member.remove", subject);
  }

  /** Lists the members. */
  @Get
  Page<View> listMembers(Access.ProjectAdmin access, @RequestBean Paging paging) {
    return Page.of(
        members.list(access.project().id(), paging.request()),
        member -> new View(member.subject().value(), member.createdAt()));
  }
}

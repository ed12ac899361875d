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
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.api.access.Access;
import postrider.api.http.Page;
import postrider.api.http.Paging;
import postrider.core.project.Role;
import postrider.core.project.Subject;
import postrider.service.project.Members;
import postrider.store.project.MemberStore;

// A subject is never in a path, which API Gateway cuts at a '?', even an encoded one.
@Controller("/projects/{projectId}/members")
@Tag(name = "Members")
record MemberController(Members members, MemberStore store) {
  @Serdeable.Serializable
  @Schema(name = "Member")
  record View(String subject, Role role, Instant createdAt) {}

  record Named(@Schema(minLength = 1, maxLength = 255, pattern = "^[^/]+$") String subject) {}

  record NewMember(
      @Schema(minLength = 1, maxLength = 255, pattern = "^[^/]+$") String subject,
      @Schema(
              description =
                  "a new member is an editor by default, and one that exists keeps its role")
          Optional<Role> role,
      @Schema(
              description =
                  "'new' never changes a member's role, and 'existing' never adds a member")
          Members.@Nullable Expect expect) {}

  /** Makes a subject a member, or changes its role. */
  @Post
  @Status(HttpStatus.NO_CONTENT)
  void createMember(Access.Owner access, @Body NewMember body) {
    members.put(access.project(), new Subject(body.subject()), body.role(), body.expect());
    access.auditLog().changed("member.add", body.subject());
  }

  /** Removes a member, whose next call then fails. */
  @Post("/remove")
  @Status(HttpStatus.NO_CONTENT)
  void deleteMember(Access.Owner access, @Body Named body) {
    store.remove(access.projectId(), new Subject(body.subject()));
    access.auditLog().changed("member.remove", body.subject());
  }

  /** Lists the members. */
  @Get
  Page<View> listMembers(Access.Owner access, @RequestBean Paging paging) {
    return Page.of(
        store.list(access.projectId(), paging.request()),
        member -> new View(member.subject().value(), member.role(), member.createdAt()));
  }
}

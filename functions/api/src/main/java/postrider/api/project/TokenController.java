package postrider.api.project;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Header;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.Status;
import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import postrider.api.access.Access;
import postrider.api.access.Credentials;
import postrider.api.access.Tokens;
import postrider.core.project.Role;
import postrider.core.project.Subject;
import postrider.store.project.TokenRevocations;

@Controller
@Tag(name = "Credentials")
record TokenController(
    Tokens tokens, TokenRevocations revocations, Credentials credentials, Clock clock) {
  /**
   * @param expiresInSeconds 3600 by default
   */
  record NewToken(
      @Schema(minLength = 1, maxLength = 255, pattern = "^[^/]+$") String subject,
      @Min(60) @Max(86_400) Optional<Long> expiresInSeconds) {}

  /**
   * @param subject your own name for the person, for the audit log
   * @param expiresInSeconds 3600 by default
   */
  record NewPortalLink(
      @Schema(minLength = 1, maxLength = 255, pattern = "^[^/]+$") String subject,
      @Schema(description = "editor by default") Optional<Role> role,
      @Min(60) @Max(604_800) Optional<Long> expiresInSeconds) {}

  /**
   * A developer token, or a portal link.
   *
   * @param expiresAt no later than the expiry of the API key that minted it; deleting that key also
   *     revokes the token
   * @param consoleUrl opens the console, signed in with this token
   */
  @Serdeable.Serializable
  record Token(String token, Instant expiresAt, String consoleUrl) {}

  /** Mints a developer token, for the projects of which its subject is a member. */
  @Post("/developer-tokens")
  @Status(HttpStatus.CREATED)
  Token createToken(
      Access.Provisioner access,
      @Parameter(hidden = true) @Header("Host") String host,
      @Body NewToken body) {
    var subject = new Subject(body.subject());
    Instant expiresAt = expiry(access, body.expiresInSeconds());
    String token = tokens.mint(access.who(), subject, expiresAt);
    access.auditLog().changed("token.create", subject);
    return new Token(token, expiresAt, tokens.consoleUrl(host, token));
  }

  /** Mints a token for this project alone, which needs no membership. */
  @Post("/projects/{projectId}/portal-links")
  @Status(HttpStatus.CREATED)
  Token createPortalLink(
      Access.Owner access,
      @Parameter(hidden = true) @Header("Host") String host,
      @Body NewPortalLink body) {
    var subject = new Subject(body.subject());
    Role role = body.role().orElse(Role.EDITOR);
    Instant expiresAt = expiry(access, body.expiresInSeconds());
    String token = tokens.mintLink(access.who(), subject, access.project(), role, expiresAt, false);
    access.auditLog().changed("portalLink.create", subject);
    return new Token(token, expiresAt, tokens.consoleUrl(host, token));
  }

  /** Revokes all portal links that the project has had so far. */
  @Post("/projects/{projectId}/portal-links/revoke")
  @Status(HttpStatus.NO_CONTENT)
  void revokePortalLinks(Access.Owner access) {
    revocations.revokeAll(access.projectId());
    access.auditLog().changed("portalLink.revoke", access.projectId());
  }

  /** Revokes the portal link, or the minted developer token, that makes this call. */
  @Post("/logout")
  @Status(HttpStatus.NO_CONTENT)
  void logOut(Access.Known access) {
    credentials.logOut(access);
  }

  private Instant expiry(Access.Audited access, Optional<Long> seconds) {
    Instant end = clock.instant().plusSeconds(seconds.orElse(3600L));
    return access.who().capExpiry(end).truncatedTo(ChronoUnit.SECONDS);
  }
}

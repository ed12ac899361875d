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
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import postrider.api.access.Access;
import postrider.api.access.AuditLog;
import postrider.api.access.Logouts;
import postrider.api.access.Tokens;
import postrider.api.http.Routes;
import postrider.core.project.Role;
import postrider.core.project.Subject;
import postrider.runtime.json.Fields;
import postrider.store.project.TokenRevocations;

@Controller
@Routes
@Tag(name = "Credentials")
record TokenController(Tokens tokens, TokenRevocations revocations, Logouts logouts, Clock clock) {
  /**
   * @param expiresInSeconds 3600 by default
   */
  record NewToken(
      @Schema(minLength = 1, maxLength = 255, pattern = "^[^/]+$") String subject,
      @Schema(minimum = "60", maximum = "86400") @Nullable Long expiresInSeconds) {}

  /**
   * @param subject your own name for the person, for the audit log
   * @param role editor by default
   * @param expiresInSeconds 3600 by default
   */
  record NewPortalLink(
      @Schema(minLength = 1, maxLength = 255, pattern = "^[^/]+$") String subject,
      @Nullable String role,
      @Schema(minimum = "60", maximum = "604800") @Nullable Long expiresInSeconds) {}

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
      @Body @Schema(implementation = NewToken.class) Fields body) {
    var subject = new Subject(body.only("subject", "expiresInSeconds").text("subject"));
    Instant expiresAt = expiry(body, 86_400, access.auditLog());
    return access
        .auditLog()
        .of(
            "token.create",
            view(tokens.mint(access.auditLog().who(), subject, expiresAt), expiresAt, host),
            token -> subject);
  }

  /** Mints a token for this project alone, which needs no membership. */
  @Post("/projects/{projectId}/portal-links")
  @Status(HttpStatus.CREATED)
  Token createPortalLink(
      Access.Owner access,
      @Parameter(hidden = true) @Header("Host") String host,
      @Body @Schema(implementation = NewPortalLink.class) Fields body) {
    var subject = new Subject(body.only("subject", "role", "expiresInSeconds").text("subject"));
    Role role = body.choice("role", Role.class).orElse(Role.EDITOR);
    Instant expiresAt = expiry(body, 604_800, access.auditLog());
    return access
        .auditLog()
        .of(
            "portalLink.create",
            view(
                tokens.mintLink(
                    access.auditLog().who(), subject, access.project(), role, expiresAt, false),
                expiresAt,
                host),
            token -> subject);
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
    logouts.logOut(access);
  }

  private Instant expiry(Fields body, long max, AuditLog auditLog) {
    long seconds = body.integer("expiresInSeconds", 60, max).orElse(3600L);
    return auditLog
        .who()
        .capExpiry(clock.instant().plusSeconds(seconds))
        .truncatedTo(ChronoUnit.SECONDS);
  }

  private Token view(String token, Instant expiresAt, String host) {
    return new Token(token, expiresAt, tokens.consoleUrl(host, token));
  }
}

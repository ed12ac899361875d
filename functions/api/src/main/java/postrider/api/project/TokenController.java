package postrider.api.project;

import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.Status;
import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import postrider.api.access.Access;
import postrider.api.access.DeveloperTokens;
import postrider.api.http.Routes;
import postrider.core.json.Fields;
import postrider.core.project.Subject;

@Controller("/developer-tokens")
@Routes
@Tag(name = "Credentials")
final class TokenController {
  record NewToken(
      @Schema(minLength = 1, maxLength = 255, pattern = "^[^/]+$") String subject,
      @Schema(minimum = "60", maximum = "86400", defaultValue = "3600") long expiresInSeconds) {
    static NewToken read(Fields body) {
      return new NewToken(
          body.only("subject", "expiresInSeconds").text("subject"),
          body.integer("expiresInSeconds", 60, 86_400).orElse(3600L));
    }
  }

  @Serdeable.Serializable
  record Token(String token, Instant expiresAt) {}

  private final DeveloperTokens tokens;
  private final Clock clock;

  TokenController(DeveloperTokens tokens, Clock clock) {
    this.tokens = tokens;
    this.clock = clock;
  }

  /** Mints a developer token. */
  @Post
  @Status(HttpStatus.CREATED)
  Token createToken(
      Access.Admin access, @Body @Schema(implementation = NewToken.class) Fields body) {
    NewToken request = NewToken.read(body);
    Instant expiresAt =
        clock.instant().plusSeconds(request.expiresInSeconds()).truncatedTo(ChronoUnit.SECONDS);
    String token = tokens.mint(new Subject(request.subject()), expiresAt);
    access.audit().changed("token.create", request.subject());
    return new Token(token, expiresAt);
  }
}

package postrider.api.access;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import postrider.core.Times;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.project.ApiKey;
import postrider.core.project.Rights;
import postrider.core.project.Role;
import postrider.core.project.Scope;
import postrider.core.project.Subject;

/**
 * Whoever presented a valid credential. Its text form is its kind, and then its name. That text is
 * in the audit log and in the scope of idempotency keys, so it must never change.
 */
public sealed interface Caller {
  /** The most that the credential allows. A developer also needs a role in the project. */
  Rights rights();

  default boolean holds(Scope scope) {
    return rights().holds(scope);
  }

  /** Whether its scopes hold in every project. */
  default boolean coversAll() {
    return rights().project() == null && !(this instanceof Developer);
  }

  /** The project to which the credential itself is bound. */
  default Optional<ProjectId> onlyProject() {
    return Optional.ofNullable(rights().project());
  }

  /** Caps a new token's expiry, so that the token does not outlast this credential. */
  default Instant capExpiry(Instant end) {
    return Times.earlier(end, requireNonNullElse(rights().expiresAt(), end));
  }

  /** Whether it was minted through the Svix API, so that its holder expects Svix's requests. */
  default boolean viaSvix() {
    return false;
  }

  record Administrator() implements Caller {
    @Override
    public Rights rights() {
      return new Rights(null, Set.of(Scope.values()), null);
    }

    @Override
    public String toString() {
      return "admin";
    }
  }

  record ApiKeyCaller(ApiKey key) implements Caller {
    @Override
    public Rights rights() {
      return key.rights();
    }

    @Override
    public String toString() {
      return "apiKey:" + key.id();
    }
  }

  /** The token is null if the OIDC issuer made it. */
  record Developer(Subject subject, @Nullable TokenOrigin token) implements Caller {
    @Override
    public Rights rights() {
      return new Rights(null, Set.of(Role.EDITOR.scope()), null);
    }

    @Override
    public String toString() {
      return "developer:" + subject;
    }
  }

  /** The holder of a portal link. The stamp is the project's link stamp at the time of minting. */
  record PortalUser(
      Subject subject,
      ProjectId project,
      Role role,
      String stamp,
      TokenOrigin token,
      boolean viaSvix)
      implements Caller {
    @Override
    public Rights rights() {
      return new Rights(project, Set.of(role.scope()), null);
    }

    @Override
    public String toString() {
      return "portal:" + subject;
    }
  }

  /** The holder of a pull endpoint's token, which has no scope: it only pulls and acknowledges. */
  record Puller(ProjectId project, EndpointId endpoint) implements Caller {
    @Override
    public Rights rights() {
      return new Rights(project, Set.of(), null);
    }

    @Override
    public String toString() {
      return "pull:" + endpoint;
    }
  }
}

package postrider.api.access;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.core.Times;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.project.ApiKey;
import postrider.core.project.Role;
import postrider.core.project.Scope;
import postrider.core.project.Subject;

/**
 * Whoever presented a valid credential. The text form, which starts with the kind, names them in
 * the audit log.
 */
public sealed interface Caller {
  /** Whether the caller has this scope in some project. */
  boolean holds(Scope scope);

  default String kind() {
    return toString().split(":", 2)[0];
  }

  /** The API key's name, or the token's subject. */
  default Optional<String> name() {
    return Optional.empty();
  }

  /** Whether its scopes hold in every project. */
  default boolean coversAll() {
    return false;
  }

  /** The project to which the credential itself is bound. */
  default Optional<ProjectId> onlyProject() {
    return Optional.empty();
  }

  /** Whether it was minted through the Svix API, so that its holder expects Svix's requests. */
  default boolean viaSvix() {
    return false;
  }

  /** Empty unless the credential is a token that we minted. */
  default Optional<TokenOrigin> minted() {
    return Optional.empty();
  }

  /** Caps a new token's expiry, so that the token does not outlast this credential. */
  default Instant capExpiry(Instant end) {
    return end;
  }

  record Administrator() implements Caller {
    @Override
    public boolean holds(Scope scope) {
      return true;
    }

    @Override
    public boolean coversAll() {
      return true;
    }

    @Override
    public String toString() {
      return "admin";
    }
  }

  /**
   * A developer, whose role in each project comes from a membership.
   *
   * @param token null if the OIDC issuer made it
   */
  record Developer(Subject subject, @Nullable TokenOrigin token) implements Caller {
    @Override
    public Optional<TokenOrigin> minted() {
      return Optional.ofNullable(token);
    }

    @Override
    public boolean holds(Scope scope) {
      return Role.EDITOR.holds(scope);
    }

    @Override
    public Optional<String> name() {
      return Optional.of(subject.value());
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
    public Optional<TokenOrigin> minted() {
      return Optional.of(token);
    }

    @Override
    public boolean holds(Scope scope) {
      return role.holds(scope);
    }

    @Override
    public Optional<ProjectId> onlyProject() {
      return Optional.of(project);
    }

    @Override
    public Optional<String> name() {
      return Optional.of(subject.value());
    }

    @Override
    public String toString() {
      return "portal:" + subject;
    }
  }

  /**
   * The holder of a pull endpoint's token, which can only pull from that endpoint and acknowledge.
   */
  record Puller(ProjectId project, EndpointId endpoint) implements Caller {
    @Override
    public boolean holds(Scope scope) {
      return false;
    }

    @Override
    public String toString() {
      return "pull:" + endpoint;
    }
  }

  record ApiKeyCaller(ApiKey key) implements Caller {
    @Override
    public boolean holds(Scope scope) {
      return key.rights().holds(scope);
    }

    @Override
    public boolean coversAll() {
      return key.rights().project() == null;
    }

    @Override
    public Optional<ProjectId> onlyProject() {
      return Optional.ofNullable(key.rights().project());
    }

    @Override
    public Instant capExpiry(Instant end) {
      return Times.earlier(end, requireNonNullElse(key.rights().expiresAt(), end));
    }

    @Override
    public Optional<String> name() {
      return Optional.of(key.name());
    }

    @Override
    public String toString() {
      return "apiKey:" + key.id();
    }
  }
}

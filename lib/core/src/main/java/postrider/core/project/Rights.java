package postrider.core.project;

import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import postrider.core.Text;
import postrider.core.id.ProjectId;

/**
 * The most that a credential may do.
 *
 * @param project the only project that it may act in, or null if it is bound to none
 * @param expiresAt null if it lasts until it is deleted
 */
public record Rights(@Nullable ProjectId project, Set<Scope> scopes, @Nullable Instant expiresAt) {
  public static final Set<Scope> DEFAULT_SCOPES = Set.of(Scope.PUBLISH);

  public boolean holds(Scope scope) {
    return scopes.stream().anyMatch(own -> own.holds(scope));
  }

  public boolean hasExpiredAt(Instant now) {
    return expiresAt != null && !now.isBefore(expiresAt);
  }

  /** Whether the key may only publish, and never expires. */
  public boolean isDefault() {
    return scopes.equals(DEFAULT_SCOPES) && expiresAt == null;
  }

  public List<String> scopeCodes() {
    return scopes.stream().sorted().map(Text::code).toList();
  }
}

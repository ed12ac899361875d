package postrider.service;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import postrider.core.id.ProjectId;
import postrider.store.Write;

/** Commits a use case's writes. A call with an idempotency key adds its stored reply here. */
public interface Commit<T> {
  /**
   * Returns the write whose condition failed, if one did.
   *
   * @param owner the project that {@code made} belongs to, if the call is not within a project
   */
  Optional<Write> of(T made, @Nullable ProjectId owner, List<Write> writes);
}

package postrider.api.idempotency;

import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import postrider.api.access.AuditLog;
import postrider.api.http.JsonOf;
import postrider.api.http.Views;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.core.job.Task;
import postrider.runtime.json.Fields;
import postrider.service.Commit;
import postrider.service.Idempotency;

/**
 * Carries out a call that creates something. It runs once for each idempotency key, and is recorded
 * in the audit log.
 */
@Singleton
public record Creations(Idempotency idempotency, Views views) {
  /**
   * Returns the view of what was made, or the stored reply if the key has been used.
   *
   * @param what the name of the change in the audit log
   * @param target what the audit log says was changed
   */
  public <T, V> JsonOf<V> once(
      IdempotencyKey key,
      Function<Commit<T>, T> make,
      String what,
      Function<T, Object> target,
      Function<T, V> view) {
    AuditLog log = key.auditLog();
    Function<String, Optional<EndpointId>> endpointIn =
        reply ->
            key.showsEndpoint() ? EndpointId.parse(Fields.of(reply).text("id")) : Optional.empty();
    BiConsumer<T, @Nullable ProjectId> audit =
        (made, owner) -> (owner == null ? log : log.in(owner)).changed(what, target.apply(made));
    return new JsonOf<>(
        idempotency.once(key.call(), make, view.andThen(views::json), endpointIn, audit));
  }

  public <V> JsonOf<V> job(
      IdempotencyKey key, Task task, Function<Commit<Job>, Job> start, Function<Job, V> view) {
    return once(key, start, task.kind() + ".start", Job::id, view);
  }
}

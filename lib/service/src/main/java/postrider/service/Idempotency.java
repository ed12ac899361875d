package postrider.service;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.Unavailable;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.store.Transactions;
import postrider.store.Write;
import postrider.store.endpoint.EndpointStore;
import postrider.store.project.ProjectStore;
import postrider.store.secret.IdempotencyStore;
import postrider.store.secret.IdempotentCall;

/**
 * Makes it safe to repeat a call that creates something. The reply is stored in the same
 * transaction as what it creates.
 */
@Singleton
public record Idempotency(
    IdempotencyStore store,
    Transactions transactions,
    ProjectStore projects,
    EndpointStore endpoints) {
  private static final Duration KEPT = Duration.ofHours(24);

  /**
   * Returns this call's reply, or the stored reply of the call that used the key first. A repeat
   * gets that even if it would now be refused, for example because its endpoint has been disabled.
   *
   * @param endpointIn finds the endpoint whose URL or secret a reply shows, and which the reply
   *     must not outlive. An earlier release may have stored the reply
   * @param committed is told what was made, and its project if the call is not within one
   */
  public <T> String once(
      Optional<IdempotentCall> call,
      Function<Commit<T>, T> make,
      Function<T, String> reply,
      Function<String, Optional<EndpointId>> endpointIn,
      BiConsumer<T, @Nullable ProjectId> committed) {
    Commit<T> commit =
        (made, owner, writes) -> {
          Optional<String> text = call.map(any -> reply.apply(made));
          Optional<Write> storedReply =
              text.map(json -> store.adding(call.get(), json, owner, endpointIn.apply(json), KEPT));
          Optional<Write> failed =
              transactions.commit(Stream.concat(storedReply.stream(), writes.stream()).toList());
          if (failed.isPresent() && failed.equals(storedReply)) {
            throw new Unavailable(
                "This 'Idempotency-Key' was in use until a moment ago. Send the call again.");
          }
          if (failed.isEmpty()) {
            committed.accept(made, owner);
          }
          return failed;
        };
    try {
      return reply.apply(make.apply(commit));
    } catch (Refusal | Unavailable e) {
      boolean notFound = e instanceof Refusal refusal && refusal.kind() == Refusal.Kind.NOT_FOUND;
      return call.filter(any -> !notFound)
          .flatMap(store::find)
          .map(storedReply -> replyOf(call.get(), storedReply, endpointIn))
          .orElseThrow(() -> e);
    }
  }

  private String replyOf(
      IdempotentCall call,
      IdempotencyStore.StoredReply storedReply,
      Function<String, Optional<EndpointId>> endpointIn) {
    if (storedReply.reply().isEmpty()) {
      throw Refusal.conflict(
          "idempotency_key_reused",
          "This 'Idempotency-Key' was used within the last 24 hours with other fields. Use a new key for a new request.");
    }
    // This applies until the project's purge has removed the stored reply.
    if (storedReply.owner().filter(owner -> projects.find(owner).isEmpty()).isPresent()) {
      throw Refusal.conflict(
          "project_id_taken",
          "This 'Idempotency-Key' was used for the project "
              + storedReply.owner().get()
              + ", which is being erased. Its id and the key are free once that is done.");
    }
    ProjectId within = call.within();
    Optional<EndpointId> shown = endpointIn.apply(storedReply.reply().get());
    if (within != null && shown.isPresent() && endpoints.find(within, shown.get()).isEmpty()) {
      throw Refusal.conflict(
          "endpoint_deleted",
          "This 'Idempotency-Key' was used for an endpoint that has been deleted since. Use a new key.");
    }
    return storedReply.reply().get();
  }
}

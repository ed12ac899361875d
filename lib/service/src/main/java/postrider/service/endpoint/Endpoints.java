package postrider.service.endpoint;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.Times;
import postrider.core.admission.Breaker;
import postrider.core.delivery.ServiceEvents;
import postrider.core.destination.Target;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EndpointSpec;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.endpoint.Health;
import postrider.core.endpoint.Hold;
import postrider.core.endpoint.Labels;
import postrider.core.endpoint.Secrets;
import postrider.core.event.CatalogEntry;
import postrider.core.event.Envelope;
import postrider.core.event.EventHeader;
import postrider.core.event.EventType;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;
import postrider.service.Commit;
import postrider.service.ServiceEventStore;
import postrider.service.job.Jobs;
import postrider.service.routing.ContentEvaluator;
import postrider.store.Retries;
import postrider.store.Transactions;
import postrider.store.Write;
import postrider.store.endpoint.EndpointLookups;
import postrider.store.endpoint.EndpointStore;
import postrider.store.endpoint.StoredEndpoint;

/**
 * Creates and changes endpoints. One transaction holds a change and whatever follows from it: a
 * stored reply, a service event, or the restart of the backlog release job.
 */
@Singleton
public record Endpoints(
    EndpointStore store,
    EndpointLookups lookups,
    ServiceEventStore serviceEvents,
    Jobs jobs,
    Transactions transactions,
    Clock clock,
    RandomGenerator random) {
  /** An endpoint's next state. Its secrets stay as they are unless they are given. */
  private record Change(
      Endpoint endpoint, @Nullable Secrets secrets, @Nullable EventType serviceEvent) {
    Change(Endpoint endpoint) {
      this(endpoint, null, null);
    }

    Change(EndpointWithSecrets withSecrets) {
      this(withSecrets.endpoint(), withSecrets.secrets(), null);
    }

    EndpointWithSecrets withSecrets() {
      return new EndpointWithSecrets(endpoint, requireNonNull(secrets));
    }
  }

  public Endpoint get(ProjectId project, EndpointId id) {
    return store.find(project, id).orElseThrow(() -> Refusal.notFound("endpoint"));
  }

  /** Returns the endpoint with this id or alias. */
  public Endpoint get(ProjectId project, String name) {
    return get(project, id(project, name));
  }

  /** Returns the endpoint that an id or an alias names. It does not check that an id exists. */
  public Optional<EndpointId> named(ProjectId project, String text) {
    return Labels.isAlias(text) ? lookups.withAlias(project, text) : EndpointId.parse(text);
  }

  public EndpointId id(ProjectId project, String text) {
    return named(project, text).orElseThrow(() -> Refusal.notFound("endpoint"));
  }

  public EndpointWithSecrets create(
      ProjectId project, EndpointSpec spec, Commit<EndpointWithSecrets> commit) {
    EndpointWithSecrets withSecrets =
        ContentEvaluator.checked(EndpointWithSecrets.create(spec, clock.instant(), random));
    var writes = new ArrayList<>(store.adding(project, withSecrets, Endpoint.MAX_ACTIVE));
    List<Write> alias = lookups.reserving(project, Labels.NONE, withSecrets.endpoint());
    writes.addAll(alias);
    Endpoint endpoint = withSecrets.endpoint();
    // Only the release job fails the deliveries that stay in the backlog for too long.
    Job release = Job.backlogRelease(project, endpoint.id(), clock.instant());
    Optional<Write> failed =
        endpoint.isPulled() || endpoint.hold() != null
            ? jobs.start(release, writes, all -> commit.of(withSecrets, null, all))
            : commit.of(withSecrets, null, writes);
    if (refuseIfAliasTaken(alias, failed).isPresent()) {
      String rest =
          endpoint.isOrdered()
              ? ", or "
                  + Endpoint.MAX_ORDERED
                  + " ordered ones, which is the limit. Delete one first."
              : ", which is the limit. Disable one first.";
      throw Refusal.conflict(
          "too_many_endpoints",
          "The project has " + Endpoint.MAX_ACTIVE + " active endpoints" + rest);
    }
    return withSecrets;
  }

  /** {@code spec} is called again if somebody else changes the endpoint first. */
  public Endpoint change(
      ProjectId project, EndpointId id, Function<EndpointWithSecrets, EndpointSpec> spec) {
    return update(
        project,
        id,
        read -> {
          EndpointWithSecrets current = read.withSecrets();
          return new Change(ContentEvaluator.checked(current.changed(spec.apply(current))));
        });
  }

  /** The previous token stops working at once. */
  public Endpoint replacePullToken(ProjectId project, EndpointId id, String secret) {
    return edit(project, id, now -> now.pulled().copy().target(Target.pull(secret)).build());
  }

  public Endpoint disable(ProjectId project, EndpointId id) {
    return edit(project, id, now -> now.disabled(clock.instant()));
  }

  /** Pauses or suspends the endpoint. Null ends a pause or a suspension. */
  public Endpoint hold(ProjectId project, EndpointId id, @Nullable Hold hold) {
    return edit(project, id, now -> now.withHold(hold));
  }

  /**
   * Leaves a blank row, and starts a job that purges the endpoint's deliveries and everything that
   * shows its URL.
   */
  public void delete(ProjectId project, EndpointId id) {
    Commit<Change> purging =
        (change, owner, writes) ->
            jobs.follow(writes, Job.purgeEndpoint(project, id, clock.instant()));
    update(project, id, read -> new Change(read.endpoint().deleted(clock.instant())), purging);
  }

  /**
   * Stages the given secret or a new one. If an overlap is given, the secret becomes active when
   * the overlap ends.
   */
  public EndpointWithSecrets rotateSecret(
      ProjectId project,
      EndpointId id,
      Optional<String> secret,
      Optional<Duration> overlap,
      Commit<EndpointWithSecrets> commit) {
    Instant activatesAt = overlap.map(clock.instant()::plus).orElse(null);
    return rekey(project, id, now -> now.rotated(secret, activatesAt, random), commit);
  }

  /** Like {@link #rotateSecret}, but it does not drop a secret that is already staged. */
  public EndpointWithSecrets rotateSecretWithOverlap(
      ProjectId project,
      EndpointId id,
      Optional<String> secret,
      Duration overlap,
      Commit<EndpointWithSecrets> commit) {
    Instant activatesAt = clock.instant().plus(overlap);
    return rekey(project, id, now -> now.rotatedWithOverlap(secret, activatesAt, random), commit);
  }

  private EndpointWithSecrets rekey(
      ProjectId project,
      EndpointId id,
      UnaryOperator<EndpointWithSecrets> next,
      Commit<EndpointWithSecrets> commit) {
    Commit<Change> keyed =
        (change, owner, writes) -> commit.of(change.withSecrets(), owner, writes);
    return update(project, id, read -> new Change(next.apply(read.withSecrets())), keyed)
        .withSecrets();
  }

  public Endpoint activateSecret(ProjectId project, EndpointId id, Optional<String> stagedPrefix) {
    return update(project, id, read -> new Change(read.withSecrets().activated(stagedPrefix)));
  }

  /** Records an event for this endpoint alone, which then takes the normal path. */
  public EventHeader test(
      ProjectId project, EndpointId id, Optional<CatalogEntry> type, Commit<EventHeader> commit) {
    Endpoint endpoint = get(project, id).active();
    // The event must not be older than the endpoint, whatever this machine's clock says.
    Instant now = Times.later(clock.instant(), endpoint.createdAt());
    Envelope test =
        type.isPresent()
            ? ServiceEvents.sample(endpoint, type.get(), now, random)
            : ServiceEvents.about(endpoint, EventType.ENDPOINT_TEST, now, random);
    var unused = commit.of(test.header(), null, List.of(serviceEvents.adding(project, test)));
    return test.header();
  }

  /** Suspends the endpoint if its current row trips the circuit breaker. */
  public void suspend(ProjectId project, EndpointId id, Breaker breaker, Instant now) {
    update(
        project,
        id,
        read ->
            read.admission().trips(breaker, now)
                ? new Change(
                    read.endpoint().withHold(Hold.SUSPENDED), null, EventType.ENDPOINT_SUSPENDED)
                : new Change(read.endpoint()));
  }

  /** Records a service event if the endpoint becomes failing or healthy. */
  void changeHealth(ProjectId project, EndpointId id, UnaryOperator<Health> change) {
    update(
        project,
        id,
        read -> {
          Endpoint next =
              read.endpoint().copy().health(change.apply(read.endpoint().health())).build();
          boolean failing = next.health().failing();
          EventType type = failing ? EventType.ENDPOINT_FAILING : EventType.ENDPOINT_HEALTHY;
          return new Change(
              next, null, failing == read.endpoint().health().failing() ? null : type);
        });
  }

  /** Ends a suspension, but never a pause. */
  public void endSuspension(ProjectId project, EndpointId id) {
    update(
        project,
        id,
        read ->
            read.admission().isSuspended()
                ? new Change(read.endpoint().withHold(null), null, EventType.ENDPOINT_RECOVERED)
                : new Change(read.endpoint()));
  }

  private Endpoint edit(ProjectId project, EndpointId id, UnaryOperator<Endpoint> edit) {
    return update(project, id, read -> new Change(edit.apply(read.endpoint())));
  }

  private Endpoint update(
      ProjectId project, EndpointId id, Function<StoredEndpoint, Change> decide) {
    return update(project, id, decide, (change, owner, writes) -> transactions.commit(writes))
        .endpoint();
  }

  private Change update(
      ProjectId project,
      EndpointId id,
      Function<StoredEndpoint, Change> decide,
      Commit<Change> commit) {
    for (Retries retries = transactions.retries(); ; retries.afterLostRace()) {
      StoredEndpoint read = store.load(project, id).orElseThrow(() -> Refusal.notFound("endpoint"));
      Change change = decide.apply(read);
      Endpoint next = change.endpoint();
      if (change.secrets() == null && next.equals(read.endpoint())) {
        return change;
      }
      var writes =
          new ArrayList<>(store.changing(read, read.admission().changedTo(next), change.secrets()));
      List<Write> alias = lookups.reserving(project, read.endpoint().labels(), next);
      writes.addAll(alias);
      if (change.serviceEvent() != null) {
        Envelope event = ServiceEvents.about(next, change.serviceEvent(), clock.instant(), random);
        writes.add(serviceEvents.adding(project, event));
      }
      Job release = Job.backlogRelease(project, id, clock.instant());
      Optional<Write> failed =
          next.hold() == read.endpoint().hold()
              ? commit.of(change, null, writes)
              : jobs.start(release, writes, all -> commit.of(change, null, all));
      if (refuseIfAliasTaken(alias, failed).isEmpty()) {
        return change;
      }
    }
  }

  /** Returns the write that failed, but throws if that is the one which reserves an alias. */
  private static Optional<Write> refuseIfAliasTaken(List<Write> alias, Optional<Write> failed) {
    if (failed.filter(alias::contains).isPresent()) {
      throw Refusal.conflict(
              "alias_taken",
              "Another endpoint of this project has that 'alias'. Change or delete that one first.")
          .about("alias");
    }
    return failed;
  }
}

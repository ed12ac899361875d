package postrider.core.endpoint;

import static java.util.Objects.requireNonNullElse;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.Times;
import postrider.core.destination.Target;
import postrider.core.event.EventHeader;
import postrider.core.event.RoutableEvent;
import postrider.core.id.EndpointId;

/**
 * A receiver, registered in a project. Its {@link Secrets} are kept apart, encrypted.
 *
 * @param deletedAt from then on it is an empty record, which only routing and its deliveries still
 *     read
 * @param pauses empty unless it is paused
 */
@RecordBuilder
public record Endpoint(
    EndpointId id,
    String name,
    Target target,
    Instant createdAt,
    @Nullable Instant disabledAt,
    @Nullable Instant deletedAt,
    @Nullable Hold hold,
    Set<Pause> pauses,
    Options options,
    Secrets.Hints hints,
    Labels labels,
    Health health) {
  public static final int MAX_ACTIVE = 1000;

  /** A publish routes its event to these itself, and writes a row for each. */
  public static final int MAX_ORDERED = 20;

  /** Starts a healthy endpoint that has no options. It still needs a name and a target. */
  public static EndpointBuilder blank(EndpointId id, Instant createdAt) {
    return EndpointBuilder.builder()
        .id(id)
        .createdAt(createdAt)
        .pauses(Set.of())
        .options(Options.NONE)
        .hints(Secrets.Hints.NONE)
        .labels(Labels.NONE)
        .health(Health.OK);
  }

  /**
   * The fan-out rule. Call it on the endpoint with the options that it had when the event was sent.
   * It does not depend on the current time, so it always gives the same answer. The caller still
   * has to apply the content filter.
   */
  public boolean receives(RoutableEvent routable) {
    return exclusion(routable).isEmpty();
  }

  /** Why {@link #receives} is false, or empty if it is true. */
  public Optional<Exclusion> exclusion(RoutableEvent routable) {
    EventHeader event = routable.event().header();
    Optional<Exclusion> reason = exclusionWithoutOrder(routable);
    if (isOrdered() && event.metadata().orderingPosition() != null) {
      // The publish applied the filter, unless it had not yet seen the endpoint.
      Exclusion otherwise = options.filter() == null ? Exclusion.CREATED_LATER : Exclusion.FILTER;
      return event.metadata().orderingPosition().endpoints().contains(id)
          ? Optional.empty()
          : Optional.of(reason.orElse(otherwise));
    }
    // The publish overlapped this endpoint's creation, so either answer is allowed. The event has
    // no sequence number, so a later one could overtake it.
    if (isOrdered()
        && event.needsOrderingPosition()
        && routable.event().key().acceptedAt().isBefore(createdAt.plus(Times.SETTLING))) {
      return Optional.of(reason.orElse(Exclusion.CREATED_LATER));
    }
    return reason;
  }

  /** Like {@link #receives}, but ignores the event's ordering position. */
  public boolean receivesIgnoringOrder(RoutableEvent routable) {
    return exclusionWithoutOrder(routable).isEmpty();
  }

  private Optional<Exclusion> exclusionWithoutOrder(RoutableEvent routable) {
    EventHeader event = routable.event().header();
    return inactivity(routable)
        .or(() -> mismatch(event))
        .or(() -> Optional.of(Exclusion.MUTED).filter(any -> isMutedFor(event)));
  }

  /** A muted endpoint still gets its tests. */
  public boolean isMutedFor(EventHeader event) {
    return options.muted() && !event.isTest();
  }

  /** The part of the fan-out rule that does not depend on the endpoint's options. */
  public Optional<Exclusion> inactivity(RoutableEvent routable) {
    if (createdAt.isAfter(routable.occurredBy())) {
      return Optional.of(Exclusion.CREATED_LATER);
    }
    if (deletedAt != null && !routable.sentAt().isBefore(deletedAt)) {
      return Optional.of(Exclusion.DELETED);
    }
    return disabledAt != null && !routable.event().header().occurredAt().isBefore(disabledAt)
        ? Optional.of(Exclusion.DISABLED)
        : Optional.empty();
  }

  /**
   * Whether the event passes the endpoint's types and channels. A test is for the endpoint that it
   * names, and no other.
   */
  public boolean wants(EventHeader event) {
    return mismatch(event).isEmpty();
  }

  public Optional<Exclusion> mismatch(EventHeader event) {
    if (!event.isTest()) {
      return options.mismatch(event);
    }
    return event.resource() != null && event.resource().id().equals(id.toString())
        ? Optional.empty()
        : Optional.of(Exclusion.TEST_FOR_ANOTHER);
  }

  /** Disabling is final, and the first time is kept. It does not end a pause or a suspension. */
  public Endpoint disabled(Instant now) {
    return copy().disabledAt(requireNonNullElse(disabledAt, now)).build();
  }

  public Endpoint deleted(Instant now) {
    return blank(id, createdAt)
        .name("deleted")
        .target(Target.http(""))
        .disabledAt(requireNonNullElse(disabledAt, now))
        .deletedAt(now)
        .options(options.blank())
        .build();
  }

  /** Null resumes the endpoint, unless it has the pause {@link Pause#WHILE_MUTED}. */
  public Endpoint withHold(@Nullable Hold next) {
    var reasons = EnumSet.noneOf(Pause.class);
    if (next == Hold.PAUSED) {
      reasons.add(Pause.REQUESTED);
    }
    if (isPausedWhileMuted()) {
      reasons.add(Pause.WHILE_MUTED);
    }
    return withHold(reasons, next);
  }

  /** Adds these pauses. {@link Pause#WHILE_MUTED} ends if the endpoint is no longer muted. */
  Endpoint paused(Set<Pause> more) {
    var reasons = new HashSet<>(pauses);
    reasons.addAll(more);
    if (!options.muted()) {
      reasons.remove(Pause.WHILE_MUTED);
    }
    return withHold(reasons, hold == Hold.PAUSED ? null : hold);
  }

  private Endpoint withHold(Set<Pause> reasons, @Nullable Hold otherwise) {
    return copy()
        .hold(reasons.isEmpty() ? otherwise : Hold.PAUSED)
        .pauses(Set.copyOf(reasons))
        .build();
  }

  /** A disabled endpoint cannot be unmuted, so resuming it ends this pause too. */
  public boolean isPausedWhileMuted() {
    return pauses.contains(Pause.WHILE_MUTED) && options.muted() && disabledAt == null;
  }

  public EndpointBuilder copy() {
    return EndpointBuilder.builder(this);
  }

  public Endpoint with(Options other) {
    return copy().options(other).build();
  }

  public boolean isOrdered() {
    return options.ordering() != null;
  }

  public boolean isPulled() {
    return target.isPull();
  }

  /** The content filter that the event must pass. A test passes any. */
  public Optional<String> filterFor(EventHeader event) {
    return Optional.ofNullable(options.filter()).filter(any -> !event.isTest());
  }

  public boolean isDeleted() {
    return deletedAt != null;
  }

  public boolean isActiveAndFailing() {
    return health.failing() && disabledAt == null;
  }

  /** Returns this endpoint, or throws a refusal unless it is a pull endpoint. */
  public Endpoint pulled() {
    if (!isPulled()) {
      throw Refusal.conflict(
          "not_a_pull_endpoint",
          "This endpoint's deliveries are sent. Create one with the 'kind' pull.");
    }
    return this;
  }

  /** Returns this endpoint, or throws a refusal if it is disabled. */
  public Endpoint active() {
    if (disabledAt != null) {
      throw Refusal.conflict(
          "endpoint_disabled", "The endpoint is disabled, which is final. Create a new one.");
    }
    return this;
  }
}

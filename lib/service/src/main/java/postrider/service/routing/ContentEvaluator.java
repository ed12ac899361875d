package postrider.service.routing;

import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import postrider.core.content.Filter;
import postrider.core.content.Template;
import postrider.core.delivery.SignedPayload;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.endpoint.Exclusion;
import postrider.core.endpoint.Options;
import postrider.core.event.Envelope;
import postrider.core.event.OrderingPosition;
import postrider.core.id.DeliveryId;
import postrider.core.json.Node;
import postrider.runtime.json.Trees;
import postrider.store.UnreadableRow;

/** Applies filters and templates to one envelope, which it parses once, and only if needed. */
public final class ContentEvaluator {
  /** A project's budget, which is up to 0.2 s of CPU. The filter that exceeds it still finishes. */
  public static final long MAX_STEPS = 5_000_000;

  /** The limit for one filter in an API call, which is about 0.05 s of CPU. */
  private static final long MAX_STEPS_IN_CALL = 1_000_000;

  /** What parsing a character costs, in a filter's steps. */
  private static final int STEPS_TO_PARSE = 4;

  private final Supplier<Envelope> envelope;
  private final Map<String, Optional<Exclusion>> decided = new HashMap<>();
  private @Nullable Node tree;
  private long steps;

  public ContentEvaluator(Supplier<Envelope> envelope) {
    this.envelope = envelope;
  }

  /** Refuses an invalid filter. */
  public static String checkedFilter(String json) {
    String fitted = Filter.fitted(json);
    var unused = new Filter(Trees.of(fitted));
    return fitted;
  }

  /** Refuses an ordered endpoint whose filter is too expensive for ordering. */
  public static EndpointWithSecrets checked(EndpointWithSecrets withSecrets) {
    String json = withSecrets.endpoint().options().filter();
    if (json != null && withSecrets.endpoint().isOrdered()) {
      filter(json).requireSimpleEnoughForOrdering();
    }
    return withSecrets;
  }

  /** Refuses an invalid template. */
  public static String checkedTemplate(String json) {
    String fitted = Template.fitted(json);
    var unused = new Template(Trees.of(fitted));
    return fitted;
  }

  /** Returns the event as its endpoint gets it. Throws {@link SignedPayload.Undeliverable}. */
  public static SignedPayload payload(
      DeliveryId id, EndpointWithSecrets to, Envelope envelope, String headerPrefix, Instant now) {
    Options options = to.endpoint().options();
    Optional<String> body =
        new ContentEvaluator(() -> envelope).body(options.bodyFormat(), options.template());
    return SignedPayload.of(id, to, envelope, body, headerPrefix, now);
  }

  /** Whether the publish left this endpoint's filter to the sender, and the event fails it. */
  public static boolean failsDeferredFilter(Endpoint to, Envelope envelope) {
    OrderingPosition orderingPosition = envelope.header().metadata().orderingPosition();
    return orderingPosition != null
        && orderingPosition.unfiltered().contains(to.id())
        && !new ContentEvaluator(() -> envelope).passes(to.filterFor(envelope.header()));
  }

  /** Every event passes if there is no filter. */
  public boolean passes(Optional<String> json) {
    return json.isEmpty() || passesWithin(json.get(), Long.MAX_VALUE).orElseThrow();
  }

  /**
   * Applies a filter in an API call, which anybody can repeat. It therefore stops in the middle of
   * an expensive filter, and all filters together get {@link #MAX_STEPS}.
   */
  public Optional<Exclusion> exclusionInCall(Optional<String> json) {
    return json.flatMap(filter -> decided.computeIfAbsent(filter, this::decideInCall));
  }

  private Optional<Exclusion> decideInCall(String json) {
    Optional<Boolean> passes =
        steps < MAX_STEPS ? passesWithin(json, MAX_STEPS_IN_CALL) : Optional.empty();
    if (passes.isEmpty()) {
      return Optional.of(Exclusion.FILTER_TOO_COSTLY);
    }
    return passes.get() ? Optional.empty() : Optional.of(Exclusion.FILTER);
  }

  /** Returns empty if the filter would take more than {@code maxSteps}. */
  private Optional<Boolean> passesWithin(String json, long maxSteps) {
    Filter filter = filter(json);
    Optional<Boolean> matches = filter.matchesWithin(tree(), maxSteps);
    steps += filter.steps() + 2L * STEPS_TO_PARSE * json.length();
    return matches;
  }

  /** The filter was checked when it was saved, so a refusal now is not the caller's fault. */
  private static Filter filter(String json) {
    return UnreadableRow.reading(() -> new Filter(Trees.of(json)));
  }

  /** Returns empty if the template makes the body too large. */
  public Optional<String> body(Options.BodyFormat format, @Nullable String template) {
    if (template != null) {
      return UnreadableRow.reading(() -> new Template(Trees.of(template))).render(tree());
    }
    return Optional.of(
        format == Options.BodyFormat.DATA ? envelope.get().data() : envelope.get().json());
  }

  /** Returns how many steps the filters have taken so far. */
  public long steps() {
    return steps;
  }

  private Node tree() {
    if (tree == null) {
      tree = Trees.of(envelope.get().json());
      steps += (long) STEPS_TO_PARSE * tree.length();
    }
    return tree;
  }
}

package postrider.api.svix;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import postrider.api.access.Access;
import postrider.core.Refusal;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.endpoint.Labels;
import postrider.core.endpoint.Options;
import postrider.core.endpoint.Pause;
import postrider.core.endpoint.SvixTraits;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.json.Json;
import postrider.service.endpoint.Endpoints;
import postrider.store.endpoint.EndpointLookups;
import postrider.store.endpoint.EndpointStore;

/** Endpoints as Svix names and shows them. */
@Singleton
record SvixEndpoints(Endpoints endpoints, EndpointStore store, EndpointLookups lookups) {
  /** Finds an endpoint by its id, its uid or its imported id, which can look like one of ours. */
  Optional<Endpoint> find(ProjectId project, String name) {
    Optional<Endpoint> byId = EndpointId.parse(name).flatMap(id -> store.find(project, id));
    return byId.isPresent() || !isName(name)
        ? byId
        : lookups.withAlias(project, name).flatMap(id -> store.find(project, id));
  }

  Endpoint get(Access.InProject access, String name) {
    return find(access.projectId(), name).orElseThrow(() -> Refusal.notFound("endpoint"));
  }

  EndpointWithSecrets getWithSecrets(Access.Manager access, String name) {
    return store
        .load(access.projectId(), get(access, name).id())
        .orElseThrow(() -> Refusal.notFound("endpoint"))
        .withSecrets();
  }

  static Endpoint changeable(Endpoint endpoint) {
    if (!endpoint.target().isHttp()) {
      throw Refusal.conflict(
          "conflict", "The endpoint has no URL, so only the native API can change it.");
    }
    return endpoint;
  }

  static boolean isName(String text) {
    return Labels.isAlias(text) || EndpointId.parse(text).isPresent();
  }

  static String idOf(Endpoint endpoint) {
    return traits(endpoint).map(SvixTraits::formerId).orElse(endpoint.id().toString());
  }

  /** Clients of 1.x read filterTypes, rateLimit and version. */
  static Json view(Endpoint endpoint) {
    Options options = endpoint.options();
    List<String> types = options.eventTypes() == null ? null : options.eventTypes().patterns();
    return Json.object()
        .put("id", idOf(endpoint))
        .put("uid", endpoint.labels().alias())
        .put("url", endpoint.isPulled() ? "urn:pull" : endpoint.target().address())
        .put("description", traits(endpoint).map(SvixTraits::description).orElse(endpoint.name()))
        .put("disabled", options.muted() || endpoint.disabledAt() != null)
        .putUnlessNull("paused", endpoint.pauses().contains(Pause.REQUESTED) ? true : null)
        .put("eventTypes", types)
        .put("filterTypes", types)
        .put("channels", options.channels().orNull())
        .put("throttleRate", options.rateLimitPerSecond())
        .put("rateLimit", options.rateLimitPerSecond())
        .put("version", 1)
        .put("metadata", Json.of(endpoint.labels().metadata().values()))
        .put("createdAt", endpoint.createdAt())
        .put("updatedAt", endpoint.createdAt());
  }

  private static Optional<SvixTraits> traits(Endpoint endpoint) {
    return Optional.ofNullable(endpoint.labels().svix());
  }
}

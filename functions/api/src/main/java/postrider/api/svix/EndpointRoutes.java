package postrider.api.svix;

import io.micronaut.http.HttpResponse;
import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Delete;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Patch;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.annotation.Put;
import io.micronaut.http.annotation.Status;
import io.swagger.v3.oas.annotations.Hidden;
import jakarta.validation.constraints.Size;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import postrider.api.access.Access;
import postrider.api.http.Call;
import postrider.api.idempotency.Creations;
import postrider.api.idempotency.IdempotencyKey;
import postrider.api.svix.EndpointBodies.Change;
import postrider.api.svix.EndpointBodies.NewEndpoint;
import postrider.core.destination.Identity;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EndpointSpec;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.endpoint.Labels;
import postrider.core.id.EndpointId;
import postrider.core.json.Json;
import postrider.runtime.json.Fields;
import postrider.service.Commit;
import postrider.service.endpoint.Endpoints;
import postrider.store.endpoint.EndpointStore;

@Controller(Call.SVIX + "/app/{appId}/endpoint")
@Hidden
record EndpointRoutes(
    SvixEndpoints svixEndpoints,
    EndpointBodies bodies,
    Endpoints endpoints,
    EndpointStore store,
    Creations creations) {
  /** As in Svix, these values are never shown again. */
  private static final Pattern SENSITIVE =
      Pattern.compile("(?i)(proxy-)?authorization|(www|proxy)-authenticate|x-auth-token|x-api-key");

  /** A header whose value is null is removed. */
  private record Headers(Fields headers, @Size(max = 100) Optional<List<String>> deleteHeaders) {}

  @Get
  String list(Access.Reader access, SvixCall call) {
    SvixPaging paging = SvixPaging.ordered(call, "descending");
    return paging.reply(
        store.list(access.projectId(), paging.request()),
        EndpointStore::positionOf,
        endpoint -> Optional.of(SvixEndpoints.view(endpoint)));
  }

  @Post
  HttpResponse<String> create(Access.Manager access, SvixCall call) {
    EndpointSpec spec = bodies.ofNew(call.body(NewEndpoint.class), Optional.empty());
    return create(access, spec, call.once(access, "create"));
  }

  /** Only the id is stored as the reply, so that no URL outlives its endpoint. */
  private HttpResponse<String> create(
      Access.Manager access, EndpointSpec spec, IdempotencyKey key) {
    var reply =
        creations.once(
            key,
            (Commit<EndpointWithSecrets> commit) ->
                endpoints.create(access.projectId(), spec, commit),
            "endpoint.create",
            made -> made.endpoint().id(),
            made -> Json.object().put("id", made.endpoint().id()));
    Endpoint endpoint = svixEndpoints.get(access, Fields.of(reply.text()).text("id"));
    return SvixCall.reply(true, SvixEndpoints.view(endpoint));
  }

  @Get("/{endpointId}")
  String get(Access.Reader access, String endpointId) {
    return SvixEndpoints.view(svixEndpoints.get(access, endpointId)).toString();
  }

  @Put("/{endpointId}")
  HttpResponse<String> put(Access.Manager access, String endpointId, SvixCall call) {
    Optional<Endpoint> found = svixEndpoints.find(access.projectId(), endpointId);
    if (found.isPresent()) {
      return SvixCall.reply(false, change(access, found.get(), call, true));
    }
    Optional<String> uid = Optional.of(endpointId).filter(Labels::isAlias);
    return create(access, bodies.ofNew(call.body(NewEndpoint.class), uid), SvixCall.always(access));
  }

  @Patch("/{endpointId}")
  String patch(Access.Manager access, String endpointId, SvixCall call) {
    return change(access, svixEndpoints.get(access, endpointId), call, false).toString();
  }

  @Delete("/{endpointId}")
  @Status(HttpStatus.NO_CONTENT)
  void delete(Access.Manager access, String endpointId) {
    EndpointId id = svixEndpoints.get(access, endpointId).id();
    endpoints.delete(access.projectId(), id);
    access.auditLog().changed("endpoint.delete", id);
  }

  @Get("/{endpointId}/headers")
  String headers(Access.Manager access, String endpointId) {
    EndpointWithSecrets withSecrets = svixEndpoints.getWithSecrets(access, endpointId);
    var shown = new TreeMap<>(withSecrets.secrets().headers().values());
    boolean allHidden = withSecrets.endpoint().labels().svix() == null;
    List<String> hidden =
        shown.keySet().stream()
            .filter(name -> allHidden || SENSITIVE.matcher(name).matches())
            .toList();
    hidden.forEach(shown::remove);
    return Json.object().put("headers", Json.of(shown)).put("sensitive", hidden).toString();
  }

  @Put("/{endpointId}/headers")
  @Status(HttpStatus.NO_CONTENT)
  void putHeaders(Access.Manager access, String endpointId, SvixCall call) {
    changeHeaders(access, endpointId, call, before -> Map.of());
  }

  @Patch("/{endpointId}/headers")
  @Status(HttpStatus.NO_CONTENT)
  void patchHeaders(Access.Manager access, String endpointId, SvixCall call) {
    changeHeaders(access, endpointId, call, before -> before);
  }

  private void changeHeaders(
      Access.Manager access,
      String endpointId,
      SvixCall call,
      UnaryOperator<Map<String, String>> kept) {
    Endpoint endpoint = svixEndpoints.get(access, endpointId);
    Headers body = call.body(Headers.class);
    Fields given = body.headers();
    Function<EndpointWithSecrets, EndpointSpec> spec =
        now -> {
          var all = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
          all.putAll(kept.apply(now.secrets().headers().values()));
          for (String name : given.names()) {
            all.compute(name, (same, before) -> given.optionalText(name).orElse(null));
          }
          body.deleteHeaders().orElse(List.of()).forEach(all::remove);
          Endpoint it = SvixEndpoints.changeable(now.endpoint());
          var headers = Identity.Change.of(Optional.of(bodies.headers(all)));
          return new EndpointSpec(
              it.name(),
              it.target(),
              it.options(),
              it.labels(),
              headers,
              Optional.empty(),
              Set.of());
        };
    change(access, endpoint, spec);
  }

  private Json change(Access.Manager access, Endpoint endpoint, SvixCall call, boolean replace) {
    return change(access, endpoint, now -> bodies.ofChange(call.body(Change.class), now, replace));
  }

  private Json change(
      Access.Manager access, Endpoint endpoint, Function<EndpointWithSecrets, EndpointSpec> spec) {
    Endpoint changed = endpoints.change(access.projectId(), endpoint.id(), spec);
    access.auditLog().changed("endpoint.change", changed.id());
    return SvixEndpoints.view(changed);
  }
}

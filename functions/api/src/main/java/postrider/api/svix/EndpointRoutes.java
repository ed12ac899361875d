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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import postrider.api.access.Access;
import postrider.api.http.Call;
import postrider.core.destination.Identity;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EndpointSpec;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.endpoint.Labels;
import postrider.core.id.EndpointId;
import postrider.core.json.Json;
import postrider.runtime.json.Fields;
import postrider.service.Idempotency;
import postrider.service.endpoint.Endpoints;
import postrider.store.endpoint.EndpointStore;
import postrider.store.secret.IdempotentCall;

@Controller(Call.SVIX + "/app/{appId}/endpoint")
@Hidden
record EndpointRoutes(
    SvixEndpoints svixEndpoints,
    EndpointBodies bodies,
    Endpoints endpoints,
    EndpointStore store,
    Idempotency idempotency) {
  /** As in Svix, these values are never shown again. */
  private static final Pattern SENSITIVE =
      Pattern.compile("(?i)(proxy-)?authorization|(www|proxy)-authenticate|x-auth-token|x-api-key");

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
    return create(access, bodies.ofNew(call.body(), Optional.empty()), call.once(access, "create"));
  }

  /** Only the id is stored as the reply, so that no URL outlives its endpoint. */
  private HttpResponse<String> create(
      Access.Manager access, EndpointSpec spec, Optional<IdempotentCall> once) {
    String reply =
        idempotency.<EndpointWithSecrets>once(
            once,
            withSecrets -> Json.object().put("id", withSecrets.endpoint().id()).toString(),
            commit ->
                access
                    .auditLog()
                    .of(
                        "endpoint.create",
                        endpoints.create(access.projectId(), spec, commit),
                        withSecrets -> withSecrets.endpoint().id()));
    return SvixCall.reply(
        true, SvixEndpoints.view(svixEndpoints.get(access, Fields.of(reply).text("id"))));
  }

  @Get("/{endpointId}")
  String get(Access.Reader access, String endpointId) {
    return SvixEndpoints.view(svixEndpoints.get(access, endpointId)).toString();
  }

  @Put("/{endpointId}")
  HttpResponse<String> put(Access.Manager access, String endpointId, SvixCall call) {
    Fields body = call.body();
    Optional<String> uid = Optional.of(endpointId).filter(Labels::isAlias);
    return svixEndpoints
        .find(access.projectId(), endpointId)
        .map(
            found ->
                SvixCall.reply(
                    false, change(access, found, now -> bodies.ofChange(body, now, true))))
        .orElseGet(() -> create(access, bodies.ofNew(body, uid), Optional.empty()));
  }

  @Patch("/{endpointId}")
  String patch(Access.Manager access, String endpointId, SvixCall call) {
    return change(
            access,
            svixEndpoints.get(access, endpointId),
            now -> bodies.ofChange(call.body(), now, false))
        .toString();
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
    List<String> hidden =
        shown.keySet().stream()
            .filter(
                name ->
                    withSecrets.endpoint().labels().svix() == null
                        || SENSITIVE.matcher(name).matches())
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
    Fields body = call.body();
    Fields given = body.object("headers").orElseThrow(() -> body.missing("headers"));
    var unused =
        change(
            access,
            endpoint,
            now -> {
              var all = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
              all.putAll(kept.apply(now.secrets().headers().values()));
              given
                  .names()
                  .forEach(
                      name ->
                          all.compute(
                              name, (same, before) -> given.optionalText(name).orElse(null)));
              body.texts("deleteHeaders", 100).orElse(List.of()).forEach(all::remove);
              Endpoint same = SvixEndpoints.changeable(now.endpoint());
              return new EndpointSpec(
                  same.name(),
                  same.target(),
                  same.options(),
                  same.labels(),
                  Identity.Change.of(Optional.of(bodies.headers(all))),
                  Optional.empty());
            });
  }

  private Json change(
      Access.Manager access, Endpoint endpoint, Function<EndpointWithSecrets, EndpointSpec> spec) {
    return SvixEndpoints.view(
        access
            .auditLog()
            .of(
                "endpoint.change",
                endpoints.change(access.projectId(), endpoint.id(), spec),
                Endpoint::id));
  }
}

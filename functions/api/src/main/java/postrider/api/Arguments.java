package postrider.api;

import io.micronaut.context.annotation.Primary;
import io.micronaut.core.bind.ArgumentBinder;
import io.micronaut.core.type.Argument;
import io.micronaut.http.HttpRequest;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Header;
import io.micronaut.http.annotation.QueryValue;
import io.micronaut.http.bind.RequestBinderRegistry;
import io.micronaut.http.bind.binders.RequestArgumentBinder;
import io.micronaut.web.router.MethodBasedRouteMatch;
import io.micronaut.web.router.RouteAttributes;
import io.micronaut.web.router.RouteMatch;
import jakarta.inject.Singleton;
import jakarta.validation.constraints.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import postrider.api.access.Access;
import postrider.api.access.Authorizer;
import postrider.api.http.Call;
import postrider.api.http.Paging;
import postrider.api.http.Query;
import postrider.api.svix.SvixCall;
import postrider.core.Refusal;
import postrider.core.Text;
import postrider.runtime.json.Binder;
import postrider.runtime.json.Fields;

/**
 * Binds controllers' parameters from the raw {@link Call}, in place of Micronaut's lenient binders.
 * They are bound in order and {@link Access} comes first, so 401, 403 and 404 precede any 400.
 */
@Singleton
@Primary
record Arguments(Authorizer authorizer) implements RequestBinderRegistry {

  @Override
  public <T> Optional<ArgumentBinder<T, HttpRequest<?>>> findArgumentBinder(Argument<T> argument) {
    RequestArgumentBinder<T> binder =
        (context, request) -> {
          Optional<T> value = value(argument, request).map(argument.getType()::cast);
          return () -> value;
        };
    return Optional.of(binder);
  }

  private Optional<?> value(Argument<?> argument, HttpRequest<?> request) {
    Call call = Call.of(request);
    if (Access.class.isAssignableFrom(argument.getType())) {
      RouteMatch<?> route = RouteAttributes.getRouteMatch(request).orElseThrow();
      Access access = authorizer.admit(argument.getType(), call, route);
      if (!call.isSvix()) {
        refuseUnknownInput(call, List.of(((MethodBasedRouteMatch<?, ?>) route).getArguments()));
      }
      return Optional.of(access);
    }
    if (argument.getType() == HttpRequest.class) {
      return Optional.of(request);
    }
    if (argument.getType() == SvixCall.class) {
      return Optional.of(new SvixCall(call));
    }

    if (argument.getType() == Paging.class) {
      return Optional.of(Paging.of(call.query()));
    }
    if (argument.isAnnotationPresent(Body.class)) {
      return body(argument, call);
    }
    if (!argument.isAnnotationPresent(Header.class)
        && !argument.isAnnotationPresent(QueryValue.class)) {
      return Optional.empty();
    }
    Optional<String> text =
        argument.isAnnotationPresent(Header.class)
            ? call.header(argument.getAnnotationMetadata().stringValue(Header.class).orElseThrow())
            : Optional.ofNullable(call.query().get(argument.getName()));
    // A missing required value is bound as an empty string, so that the route gives its own error.
    return Optional.of(
        argument.isOptional() ? text.map(given -> converted(argument, given)) : text.orElse(""));
  }

  private static Optional<?> body(Argument<?> argument, Call call) {
    if (argument.isOptional()) {
      return Optional.of(
          Optional.of(call).filter(Call::hasBody).map(any -> call.fields().as(itemOf(argument))));
    }
    return Optional.of(
        argument.getType() == Fields.class ? call.fields() : call.fields().as(argument.getType()));
  }

  private static Object converted(Argument<?> argument, String text) {
    String name = argument.getName();
    OptionalInt max = argument.getAnnotationMetadata().intValue(Size.class, "max");
    max.ifPresent(length -> Text.sized(name, text, length));
    return itemOf(argument) == Boolean.class
        ? Query.flag(name, text)
        : Binder.fromText(itemOf(argument)).orElseThrow().apply(name, text);
  }

  private static Class<?> itemOf(Argument<?> optional) {
    return optional.getFirstTypeVariable().orElseThrow().getType();
  }

  private static void refuseUnknownInput(Call call, List<Argument<?>> parameters) {
    var known = new ArrayList<String>();
    for (Argument<?> parameter : parameters) {
      if (parameter.isAnnotationPresent(QueryValue.class)) {
        known.add(parameter.getName());
      } else if (parameter.getType() == Paging.class) {
        known.addAll(List.of("limit", "cursor"));
      }
    }
    for (String name : call.query().keySet()) {
      if (!known.contains(name)) {
        String all =
            known.isEmpty()
                ? "This call takes none"
                : "The parameters are: " + String.join(", ", known);
        String detail = "Unknown query parameter " + Text.quoted(name) + ". " + all + ".";
        throw Refusal.invalid("unknown_parameter", detail);
      }
    }
    if (call.hasBody()
        && parameters.stream().noneMatch(parameter -> parameter.isAnnotationPresent(Body.class))) {
      call.fields().only();
    }
  }
}

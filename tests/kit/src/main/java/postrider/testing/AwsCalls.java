package postrider.testing;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.SdkResponse;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;

/** Intercepts the calls of the functions' SDK clients, so that a test can watch or break them. */
public final class AwsCalls implements ExecutionInterceptor {
  private final List<SdkRequest> seen = Collections.synchronizedList(new ArrayList<>());
  private volatile UnaryOperator<SdkRequest> before = request -> request;
  private volatile BiFunction<SdkRequest, SdkResponse, SdkResponse> after =
      (request, response) -> response;

  /** Runs before each call. It may change the request, or throw so that the call has no effect. */
  public void before(UnaryOperator<SdkRequest> hook) {
    before = hook;
  }

  /** Runs once a call has taken effect. It may change the response, or throw. */
  public void after(BiFunction<SdkRequest, SdkResponse, SdkResponse> hook) {
    after = hook;
  }

  /** Fails the matching calls before they take effect. */
  public void fail(Predicate<SdkRequest> which) {
    before(
        request -> {
          if (which.test(request)) {
            throw SdkClientException.create("injected");
          }
          return request;
        });
  }

  /** Fails the matching calls once they have taken effect. */
  public void loseReplies(Predicate<SdkRequest> which) {
    after(
        (request, response) -> {
          if (which.test(request)) {
            throw SdkClientException.create("injected");
          }
          return response;
        });
  }

  /** Removes the hooks, and forgets what was seen. */
  public void reset() {
    before(request -> request);
    after((request, response) -> response);
    seen.clear();
  }

  public List<SdkRequest> seen() {
    return List.copyOf(seen);
  }

  public <T extends SdkRequest> List<T> seen(Class<T> kind) {
    return seen().stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  @Override
  public SdkRequest modifyRequest(Context.ModifyRequest context, ExecutionAttributes attributes) {
    seen.add(context.request());
    return before.apply(context.request());
  }

  @Override
  public SdkResponse modifyResponse(
      Context.ModifyResponse context, ExecutionAttributes attributes) {
    return after.apply(context.request(), context.response());
  }
}

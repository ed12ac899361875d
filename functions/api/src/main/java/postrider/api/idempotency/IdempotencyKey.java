package postrider.api.idempotency;

import java.util.regex.Pattern;
import postrider.api.access.Access;
import postrider.api.access.Caller;
import postrider.core.Text;
import postrider.store.secret.IdempotentCall;

/** The header that makes a call safe to repeat: what the call creates is created only once. */
public final class IdempotencyKey {
  public static final String HEADER = "Idempotency-Key";
  public static final String PATTERN = "^[!-~]{1,255}$";
  private static final Pattern VALID = Pattern.compile(PATTERN);

  private IdempotencyKey() {}

  public static String checked(String key) {
    return Text.matching(
        HEADER,
        key,
        VALID,
        "sent as a header of 1 to 255 visible ASCII characters with no space, such as a UUID");
  }

  /** A key is scoped to the project, the caller and the route. */
  public static IdempotentCall call(
      String key, Access.InProject access, String route, String request) {
    return new IdempotentCall(
        access.projectId(), scope(key, route, access.auditLog().who()), request);
  }

  /** For a route whose path names no project. */
  public static IdempotentCall call(
      String key, Access.Global access, String route, String request) {
    return new IdempotentCall(null, scope(key, route, access.auditLog().who()), request);
  }

  /** Stored replies are found by this text, so it must never change. */
  private static String scope(String key, String route, Caller caller) {
    return checked(key) + " " + route + " " + caller;
  }
}

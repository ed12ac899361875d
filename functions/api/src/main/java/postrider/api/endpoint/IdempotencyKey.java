package postrider.api.endpoint;

import java.util.regex.Pattern;
import postrider.api.access.Access;
import postrider.core.Text;
import postrider.store.secret.IdempotentCall;

/** The header that the routes which show a secret need, so that a lost reply can be had again. */
final class IdempotencyKey {
  static final String PATTERN = "^[!-~]{1,255}$";
  private static final Pattern VALID = Pattern.compile(PATTERN);

  private IdempotencyKey() {}

  /** A key is scoped to the project, the caller and the route. */
  static IdempotentCall call(String key, Access.Manager access, String route, String request) {
    Text.matching(
        "Idempotency-Key",
        key,
        VALID,
        "sent as a header of 1 to 255 visible ASCII characters, such as a UUID");
    return new IdempotentCall(
        access.projectId(), key + " " + route + " " + access.caller(), request);
  }
}

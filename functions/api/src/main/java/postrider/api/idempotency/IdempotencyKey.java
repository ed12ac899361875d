package postrider.api.idempotency;

import java.util.Optional;
import java.util.regex.Pattern;
import postrider.api.access.Access;
import postrider.api.access.AuditLog;
import postrider.core.Text;
import postrider.core.id.ProjectId;
import postrider.store.secret.IdempotentCall;

/**
 * The header that makes a call safe to repeat: what the call creates is created only once.
 *
 * @param call empty if the request has no such header
 * @param showsEndpoint whether the reply has an endpoint's URL or secret, and so must not outlive
 *     it
 */
public record IdempotencyKey(
    AuditLog auditLog, Optional<IdempotentCall> call, boolean showsEndpoint) {
  public static final String HEADER = "Idempotency-Key";
  public static final String PATTERN = "^[!-~]{1,255}$";
  private static final Pattern VALID = Pattern.compile(PATTERN);

  public static String checked(String key) {
    return Text.matching(
        HEADER,
        key,
        VALID,
        "sent as a header of 1 to 255 visible ASCII characters with no space, such as a UUID");
  }

  /**
   * A key is scoped to the project, the caller and the route. Stored replies are found and matched
   * by these texts, so they must never change.
   *
   * @param request in a canonical form, so that equivalent requests are equal
   */
  public static IdempotencyKey of(
      Access.Audited access, Optional<String> header, String route, Object request) {
    AuditLog log = access.auditLog();
    ProjectId within = access instanceof Access.InProject own ? own.projectId() : null;
    Optional<String> scope = header.map(key -> checked(key) + " " + route + " " + log.who());
    var call = scope.map(text -> new IdempotentCall(within, text, request.toString()));
    return new IdempotencyKey(log, call, false);
  }

  public IdempotencyKey showingEndpoint() {
    return new IdempotencyKey(auditLog, call, true);
  }
}

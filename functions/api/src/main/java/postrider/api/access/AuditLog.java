package postrider.api.access;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.Refusal;
import postrider.core.id.ProjectId;

/**
 * Writes a call's entry in the audit log.
 *
 * @param route the method and the path's template
 */
public record AuditLog(
    @Nullable Caller caller, String route, @Nullable ProjectId project, String sourceAddress) {
  private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);

  public Caller who() {
    return requireNonNull(caller);
  }

  public void changed(String what, Object target) {
    write(what, target, null);
  }

  /** Sets the project, for a route whose path names none. */
  public AuditLog in(@Nullable ProjectId other) {
    return new AuditLog(caller, route, other, sourceAddress);
  }

  AuditLog by(Caller known) {
    return new AuditLog(known, route, project, sourceAddress);
  }

  public Refusal refused(Refusal refusal) {
    write("refused", route, refusal.code());
    return refusal;
  }

  private void write(String what, Object target, @Nullable String reason) {
    LOG.atInfo()
        .addKeyValue("who", caller)
        .addKeyValue("what", what)
        .addKeyValue("project", project)
        .addKeyValue("target", target)
        .addKeyValue("reason", reason)
        .addKeyValue("sourceAddress", sourceAddress)
        .log("audit");
  }
}

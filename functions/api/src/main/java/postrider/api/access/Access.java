package postrider.api.access;

import java.security.Principal;
import postrider.core.Refusal;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.project.Project;

/**
 * Proof that a call may go ahead. Only the {@link Authorizer} makes one, and each route asks for
 * one kind. As a {@link Principal}, it stays out of the OpenAPI document.
 */
public sealed interface Access extends Principal {
  @Override
  default String getName() {
    return getClass().getSimpleName();
  }

  record Anyone() implements Access {}

  /** Any valid credential. A route that then does more asks the authorizer again. */
  record Known(AuditLog auditLog) implements Audited {}

  /** A credential that reads some project. */
  record Browser(Caller caller) implements Access {}

  /** The scope {@code read}, in all projects. */
  record AllProjectsReader() implements Access {}

  /** Access that knows its caller, and can write to the audit log. */
  sealed interface Audited extends Access {
    AuditLog auditLog();

    default Caller who() {
      return auditLog().who();
    }
  }

  /** The scope {@code provision}, in all projects. */
  record Provisioner(AuditLog auditLog) implements Audited {}

  /** The admin key. */
  record Admin(AuditLog auditLog) implements Audited {}

  /** A scope in the project that the path names. */
  sealed interface InProject extends Audited {
    Project project();

    default ProjectId projectId() {
      return project().id();
    }
  }

  record Reader(Project project, AuditLog auditLog) implements InProject {}

  record Manager(Project project, AuditLog auditLog) implements InProject {}

  /** The scope {@code provision}. */
  record Owner(Project project, AuditLog auditLog) implements InProject {}

  record Eraser(Project project, AuditLog auditLog) implements InProject {}

  /** The scope {@code manage}, or the token of a pull endpoint. */
  record Puller(Project project, AuditLog auditLog) implements InProject {
    /** To a token, any other endpoint is not found. */
    public EndpointId own(EndpointId endpoint) {
      if (auditLog.who() instanceof Caller.Puller token && !token.endpoint().equals(endpoint)) {
        throw auditLog.refused(Refusal.notFound("endpoint"));
      }
      return endpoint;
    }
  }

  record Publisher(Project project, AuditLog auditLog) implements InProject {}
}

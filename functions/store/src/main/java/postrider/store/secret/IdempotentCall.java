package postrider.store.secret;

import postrider.core.project.ProjectId;

/**
 * A call that carries an {@code Idempotency-Key}.
 *
 * @param scope the caller, the route and the key
 * @param request the call's fields, spelt the same whenever they mean the same
 */
public record IdempotentCall(ProjectId project, String scope, String request) {}

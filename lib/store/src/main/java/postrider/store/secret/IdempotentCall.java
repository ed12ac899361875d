package postrider.store.secret;

import org.jspecify.annotations.Nullable;
import postrider.core.id.ProjectId;

/**
 * A call that carries an {@code Idempotency-Key}.
 *
 * @param within the project in the call's path, if there is one
 * @param scope the caller, the route and the key
 * @param request the call's fields, spelt the same whenever they mean the same
 */
public record IdempotentCall(@Nullable ProjectId within, String scope, String request) {}

package postrider.api.access;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The facts that decide whether a token that we minted is still valid.
 *
 * @param id identifies the token, and is not a secret
 * @param apiKey the id of the API key that minted it, if it names one
 */
public record TokenOrigin(String id, @Nullable String apiKey, Instant expiresAt) {}

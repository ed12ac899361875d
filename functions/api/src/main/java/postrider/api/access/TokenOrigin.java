package postrider.api.access;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What can end a token that we minted.
 *
 * @param id tells it from every other token, and is no secret
 * @param apiKey the id of the API key that minted it, if it names one
 */
public record TokenOrigin(String id, @Nullable String apiKey, Instant expiresAt) {}

package postrider.store.endpoint;

import java.time.Instant;
import java.util.function.Supplier;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.SigningSecret;

/**
 * An endpoint with what only the sender needs.
 *
 * @param secret decrypts the secret when it is called
 * @param slowUntil until when its messages belong in the slow queue
 */
public record StoredEndpoint(
    Endpoint endpoint, Supplier<SigningSecret> secret, Instant slowUntil) {}

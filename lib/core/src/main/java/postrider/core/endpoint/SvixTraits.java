package postrider.core.endpoint;

import org.jspecify.annotations.Nullable;

/**
 * Marks an endpoint that was made through the Svix API, whose callers can read its secret again.
 *
 * @param description set if the description is too long or blank to be the endpoint's name
 * @param formerId its id on the server that it was imported from, which works like an alias
 */
public record SvixTraits(@Nullable String description, @Nullable String formerId) {}

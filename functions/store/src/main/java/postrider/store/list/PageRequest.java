package postrider.store.list;

import org.jspecify.annotations.Nullable;

/** Which page of a list to give. */
public record PageRequest(int limit, @Nullable String cursor) {}

package postrider.api.http;

import io.micronaut.serde.annotation.Serdeable;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import postrider.store.list.ListPage;

/** A page of a list, newest first. It may be short: only a null nextCursor ends the list. */
@Serdeable.Serializable
public record Page<T>(List<T> items, @Nullable String nextCursor) {
  public static <S, T> Page<T> of(ListPage<S> page, Function<S, T> view) {
    return new Page<>(page.items().stream().map(view).toList(), page.nextCursor());
  }
}

package postrider.runtime;

import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.Map;
import java.util.function.ToIntFunction;

/** Maps that forget what is least used once they are full. */
public final class Caches {
  private Caches() {}

  public static <K, V> Map<K, V> holding(int max) {
    return holding(max, value -> 1);
  }

  public static <K, V> Map<K, V> holding(int maxWeight, ToIntFunction<V> weight) {
    return Caffeine.newBuilder()
        // Lambda freezes a thread that is left at work.
        .executor(Runnable::run)
        .maximumWeight(maxWeight)
        .weigher((K key, V value) -> weight.applyAsInt(value))
        .build()
        .asMap();
  }
}

package postrider.runtime;

import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.Map;
import java.util.function.ToIntFunction;

/** Bounded maps that evict their least used entries. */
public final class Caches {
  private Caches() {}

  public static <K, V> Map<K, V> bounded(int max) {
    return bounded(max, value -> 1);
  }

  public static <K, V> Map<K, V> bounded(int maxWeight, ToIntFunction<V> weight) {
    return Caffeine.newBuilder()
        // Eviction runs on the caller's thread, because Lambda freezes background threads.
        .executor(Runnable::run)
        .maximumWeight(maxWeight)
        .weigher((K key, V value) -> weight.applyAsInt(value))
        .build()
        .asMap();
  }
}

package postrider.runtime;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Runs blocking calls side by side. Nothing outlives the call: Lambda freezes what is left. */
public record Parallel(Executor executor) {
  private static final int MAX_THREADS = 16;

  public static ThreadFactory daemons(String name) {
    return work -> {
      var thread = new Thread(work, "postrider-" + name);
      thread.setDaemon(true);
      return thread;
    };
  }

  /**
   * Returns the results in order. If calls throw, one exception is rethrown after all have stopped.
   */
  public <T, R> List<R> map(List<T> items, Function<T, R> call) {
    if (items.size() < 2) {
      return items.stream().map(call).toList();
    }
    var results = new AtomicReferenceArray<R>(items.size());
    var next = new AtomicInteger();
    Runnable work =
        () -> {
          for (int i = next.getAndIncrement(); i < items.size(); i = next.getAndIncrement()) {
            results.set(i, call.apply(items.get(i)));
          }
        };
    var running = new CompletableFuture<?>[Math.min(MAX_THREADS, items.size())];
    for (int i = 0; i < running.length; i++) {
      running[i] =
          CompletableFuture.runAsync(work, i < running.length - 1 ? executor : Runnable::run);
    }
    try {
      CompletableFuture.allOf(running).join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
    return IntStream.range(0, items.size()).mapToObj(results::get).toList();
  }

  public <T> void each(List<T> items, Consumer<T> call) {
    map(
        items,
        item -> {
          call.accept(item);
          return true;
        });
  }

  /** Splits a list into runs of at most {@code size}, as batch calls need. */
  public static <T> List<List<T>> chunks(List<T> items, int size) {
    return IntStream.iterate(0, from -> from < items.size(), from -> from + size)
        .mapToObj(from -> items.subList(from, Math.min(items.size(), from + size)))
        .toList();
  }

  /** Splits a list into the groups that share a key, in the order of their first items. */
  public static <T> List<List<T>> groups(List<T> items, Function<T, ?> key) {
    return List.copyOf(
        items.stream().collect(groupingBy(key, LinkedHashMap::new, toList())).values());
  }
}

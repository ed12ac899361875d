package postrider.bench;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import postrider.runtime.Parallel;

/** Cuts a load into the batches in which Lambda would read it from the stream. */
final class Polls {
  static final int SHARDS = 4;
  static final int PER_SECOND = 4;

  private Polls() {}

  /** The records are in the order of publishing. Calls come at random, at the load's rate. */
  static <T> Collection<List<T>> batches(List<T> records, Load load) {
    var random = new Random(1);
    var batches = new TreeMap<Long, List<T>>();
    double seconds = 0;
    for (List<T> call : Parallel.chunks(records, load.perCall())) {
      seconds += random.nextExponential() * load.perCall() / load.rate();
      for (T record : call) {
        long poll = ((long) (seconds * PER_SECOND)) * SHARDS + random.nextInt(SHARDS);
        batches.computeIfAbsent(poll, first -> new ArrayList<>()).add(record);
      }
    }
    return batches.values();
  }
}

package postrider.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import postrider.client.Answer;

/** Tracks what a client can know about a setting when its calls overlap and some get no reply. */
final class SettingHistory<T> {
  private record Change<T>(T value, Span call, boolean sure) {}

  private final SimulationContext sim;
  private final List<Change<T>> changes = new ArrayList<>();

  SettingHistory(SimulationContext sim, T first) {
    this.sim = sim;
    changes.add(new Change<>(first, new Span(0, 0), true));
  }

  Answer change(T value, Supplier<Answer> call) {
    var underWay = new Change<>(value, new Span(sim.now(), Long.MAX_VALUE), false);
    changes.add(underWay);
    Answer answer = call.get();
    int status = answer.status();
    changes.remove(underWay);
    if (status / 100 != 4) {
      changes.add(
          new Change<>(value, new Span(underWay.call().start(), sim.now()), status / 100 == 2));
    }
    return answer;
  }

  /** Returns every value that the setting may have had during the span. */
  Stream<T> during(Span span) {
    long overwritten =
        changes.stream()
            .filter(change -> change.sure() && change.call().end() <= span.start())
            .mapToLong(change -> change.call().start())
            .max()
            .orElseThrow();
    return changes.stream()
        .filter(change -> change.call().start() <= span.end())
        .filter(change -> overwritten == 0 || change.call().end() > overwritten)
        .map(Change::value);
  }
}

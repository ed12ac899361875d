package postrider.destination;

import jakarta.inject.Singleton;
import java.util.Comparator;
import java.util.List;
import postrider.core.Text;
import postrider.core.destination.Target;
import postrider.store.UnreadableRow;

/** Finds a {@link DestinationType} by its kind. */
@Singleton
public record DestinationTypes(List<DestinationType> all) {
  public DestinationTypes {
    all = all.stream().sorted(Comparator.comparing(DestinationType::kind)).toList();
  }

  public List<String> kinds() {
    return all.stream().map(DestinationType::kind).toList();
  }

  /** The type that a request names, in any letter case. */
  public DestinationType named(String kind) {
    return Text.choice("kind", kind, all, DestinationType::kind);
  }

  /** A kind that this release does not know was stored by a later one. */
  public DestinationType of(Target target) {
    return UnreadableRow.reading(() -> named(target.kind()));
  }
}

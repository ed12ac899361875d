package postrider.sweeper;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import postrider.core.id.EndpointId;
import postrider.core.id.EventId;
import postrider.core.id.EventKey;
import postrider.store.delivery.Manifests;

class ReconcilerRoundsTest {
  @Test
  void anEmptyPageHasNoRound() {
    assertThat(ManifestReconciler.rounds(List.of())).isEmpty();
  }

  @Test
  void aRoundEndsWithTheManifestThatBringsItTo500Deliveries() {
    var page =
        List.of(
            manifest("a", 499),
            manifest("b", 1),
            manifest("c", 499),
            manifest("d", 2),
            manifest("e", 1));

    assertThat(ManifestReconciler.rounds(page))
        .containsExactly(page.subList(0, 2), page.subList(2, 4), page.subList(4, 5));
  }

  @Test
  void theDeliveriesOfAllEntriesCountAndNoManifestIsSplit() {
    var page = List.of(manifest("a", 300, 300), manifest("b", 2000));

    assertThat(ManifestReconciler.rounds(page))
        .containsExactly(page.subList(0, 1), page.subList(1, 2));
  }

  @Test
  void manifestsWithoutDeliveriesAreStillPassed() {
    var page = List.of(manifest("a"), manifest("b"));

    assertThat(ManifestReconciler.rounds(page)).containsExactly(page);
  }

  private static Manifests.Manifest manifest(String position, int... endpointsOfEvents) {
    EventKey event = EventKey.of(new EventId(position), Instant.EPOCH, 4);
    var endpoint = new EndpointId("0123456789abcdef");
    return new Manifests.Manifest(
        position,
        IntStream.of(endpointsOfEvents)
            .mapToObj(
                count -> new Manifests.Entry("digest", event, Collections.nCopies(count, endpoint)))
            .toList());
  }
}

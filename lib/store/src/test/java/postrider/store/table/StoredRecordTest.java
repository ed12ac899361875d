package postrider.store.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromL;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromN;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import postrider.store.UnreadableRow;
import software.amazon.awssdk.enhanced.dynamodb.mapper.annotations.DynamoDbAttribute;

class StoredRecordTest {
  record Sample(
      @DynamoDbAttribute("n") int count,
      boolean flag,
      @Nullable Instant at,
      Optional<Duration> kept,
      Optional<List<String>> names)
      implements StoredRecord {}

  record Sparse(Optional<String> note) implements StoredRecord {}

  static final Sample FULL =
      new Sample(
          1,
          true,
          Instant.ofEpochMilli(2),
          Optional.of(Duration.ofSeconds(3)),
          Optional.of(List.of("a")));
  static final Sample BARE = new Sample(1, false, null, Optional.empty(), Optional.empty());

  final Row row = new Row(Map.of("pk", fromS("key")));

  @Test
  void eachTypeHasItsStoredSpelling() {
    assertThat(row.with(FULL).item())
        .isEqualTo(
            Map.of(
                "pk",
                fromS("key"),
                "n",
                fromN("1"),
                "flag",
                fromS("y"),
                "at",
                fromN("2"),
                "kept",
                fromN("3000"),
                "names",
                fromL(List.of(fromS("a")))));
    assertThat(row.as(Sample.class)).isEqualTo(FULL);
  }

  @Test
  void anAbsentValueRemovesItsColumnAndOtherColumnsStay() {
    assertThat(row.with(FULL).with(BARE).item()).containsOnlyKeys("pk", "n");
    assertThat(row.as(Sample.class)).isEqualTo(BARE);
  }

  @Test
  void aRowMayHaveNoneOfTheColumns() {
    assertThat(row.as(Sparse.class)).isEqualTo(new Sparse(Optional.empty()));
  }

  @Test
  void aRowWithoutARequiredColumnIsUnreadable() {
    assertThatThrownBy(() -> row.as(Sample.class))
        .isInstanceOf(UnreadableRow.class)
        .hasMessage("The row key cannot be decoded");
  }
}

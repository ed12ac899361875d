package postrider.core.id;

import java.time.Instant;
import java.util.HexFormat;
import postrider.core.Bytes;
import postrider.core.Times;

/**
 * The storage key of one acceptance of an event: 33 hex digits, of which 11 are the acceptance
 * time, 20 the hash of the event's id and 2 the shard. Keys sort by acceptance. An id that has
 * expired and is published again gets a new key, and so new deliveries.
 */
public record EventKey(String value) {
  public static final int LENGTH = 33;
  public static final int MAX_SHARDS = 256;

  public static EventKey of(EventId id, Instant acceptedAt, int shards) {
    String hash = Bytes.hash(id.value()).substring(0, 20);
    int shard = HexFormat.fromHexDigits(hash, 0, 6) % shards;
    return new EventKey(
        Times.sortable(acceptedAt) + hash + HexFormat.of().toHexDigits((byte) shard));
  }

  public Instant acceptedAt() {
    return Times.fromSortable(value);
  }

  public int shard() {
    return HexFormat.fromHexDigits(value, LENGTH - 2, LENGTH);
  }
}

package postrider.core.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Objects;
import postrider.core.json.Json;

/**
 * The body that receivers get. Its header and data are written once, on acceptance, and afterwards
 * only joined, so every attempt carries the same bytes.
 *
 * @param head the event header as JSON
 * @param data the publisher's JSON, character for character
 */
public record Envelope(EventHeader header, String head, String data) {
  public static final int MAX_BYTES = 262_144;

  public static Envelope of(EventHeader header, String data) {
    return new Envelope(header, header.toJson().toString(), data);
  }

  public byte[] bytes() {
    return json().getBytes(UTF_8);
  }

  public String json() {
    return Json.append(head, "data", data);
  }

  /** Whether both are the same publication, apart from {@code occurredAt}, whose default is now. */
  public boolean repeats(Envelope other) {
    return header.type().equals(other.header.type())
        && header.version() == other.header.version()
        && Objects.equals(header.resource(), other.header.resource())
        && header.metadata().channels().equals(other.header.metadata().channels())
        && data.equals(other.data);
  }

  /** Leaves out the payload, which must never reach a log. */
  @Override
  public String toString() {
    return "Envelope[" + data.length() + " characters of data]";
  }
}

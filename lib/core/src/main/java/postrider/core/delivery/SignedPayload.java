package postrider.core.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import postrider.core.ErrorCode;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.event.Envelope;
import postrider.core.event.EventHeader;
import postrider.core.id.DeliveryId;
import postrider.core.signing.Signer;

/** The body and signed headers that an endpoint receives for an event. */
@SuppressWarnings("ArrayRecordComponent") // never compared, and too large to copy
public record SignedPayload(Map<String, String> headers, byte[] body) {
  /**
   * The payload cannot be built or sent for this delivery. The error becomes the attempt's outcome.
   */
  public static final class Undeliverable extends RuntimeException {
    private final ErrorCode error;

    public Undeliverable(ErrorCode error, String detail) {
      super(detail, null, false, false);
      this.error = error;
    }

    public ErrorCode error() {
      return error;
    }
  }

  /** {@code shaped} is empty if the endpoint's template made the body too large. */
  public static SignedPayload of(
      DeliveryId id,
      EndpointWithSecrets to,
      Envelope envelope,
      Optional<String> shaped,
      String prefix,
      Instant now) {
    int size = envelope.bytes().length;
    if (size > Envelope.MAX_BYTES) {
      String why = "The envelope has %s bytes; the limit is %s. Publish a smaller event.";
      throw new Undeliverable(ErrorCode.PAYLOAD_TOO_LARGE, why.formatted(size, Envelope.MAX_BYTES));
    }
    if (shaped.isEmpty()) {
      String why =
          "The endpoint's template makes a body of over %s bytes of this event. Change it, and retry.";
      throw new Undeliverable(ErrorCode.PAYLOAD_TOO_LARGE, why.formatted(Envelope.MAX_BYTES));
    }
    byte[] body = shaped.get().getBytes(UTF_8);
    EventHeader header = envelope.header();
    var headers = new LinkedHashMap<String, String>();
    headers.put("Content-Type", "application/json");
    headers.put("User-Agent", userAgent(prefix));
    headers.put(prefix + "-Event-Id", header.id().value());
    headers.put(prefix + "-Delivery-Id", id.toString());
    headers.put(prefix + "-Event-Type", header.type().value());
    headers.put(prefix + "-Event-Version", Long.toString(header.version()));
    if (header.isTest()) {
      headers.put(prefix + "-Test", "true");
    }
    Signer signer = to.endpoint().options().signer();
    headers.putAll(signer.sign(to.secrets().signing(), prefix, header.id(), now, body));
    return new SignedPayload(headers, body);
  }

  public static String userAgent(String prefix) {
    return prefix.toLowerCase(Locale.ROOT) + "-webhooks/1.0";
  }
}

package postrider.store.endpoint;

import java.time.Instant;
import java.util.function.Supplier;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.Readiness;
import postrider.core.endpoint.Secrets;
import postrider.core.endpoint.Setup;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;

/**
 * An endpoint as it was read. Changing it works only while its row is unchanged.
 *
 * @param secrets decrypts them when it is called
 */
public record StoredEndpoint(Readiness readiness, Supplier<Secrets> secrets, Row row) {
  public Endpoint endpoint() {
    return readiness.endpoint();
  }

  /** It still has the headers' values and the OAuth client of every attempt since then. */
  public Instant credentialsSince() {
    return row.findTime(ControlTable.CREDENTIALS_SINCE).orElse(Instant.EPOCH);
  }

  public Setup setup() {
    return new Setup(endpoint(), secrets.get());
  }
}

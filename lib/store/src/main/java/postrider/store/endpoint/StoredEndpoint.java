package postrider.store.endpoint;

import java.time.Instant;
import java.util.function.Supplier;
import postrider.core.admission.AdmissionPolicy;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.endpoint.Secrets;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;

/**
 * An endpoint as it was read. Changing it works only while its row is unchanged.
 *
 * @param secrets decrypts them when it is called
 */
public record StoredEndpoint(AdmissionPolicy admission, Supplier<Secrets> secrets, Row row) {
  public Endpoint endpoint() {
    return admission.endpoint();
  }

  /** Every attempt since this time used headers and an OAuth client that the endpoint still has. */
  public Instant credentialsSince() {
    return row.findTime(ControlTable.CREDENTIALS_SINCE).orElse(Instant.EPOCH);
  }

  public EndpointWithSecrets withSecrets() {
    return new EndpointWithSecrets(endpoint(), secrets.get());
  }
}

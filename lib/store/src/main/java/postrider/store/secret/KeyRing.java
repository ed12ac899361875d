package postrider.store.secret;

import jakarta.inject.Singleton;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import postrider.runtime.settings.Variables;
import postrider.store.Contention;
import postrider.store.table.Clause;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.kms.KmsClient;
import software.amazon.awssdk.services.kms.model.DataKeySpec;

/**
 * The deployment's data keys, wrapped by its KMS key. The first key encrypts. There are others only
 * during a rotation, or after a restore.
 */
@Singleton
public record KeyRing(ControlTable table, KmsClient kms, Variables variables) {
  private static final Map<String, String> KMS_CONTEXT = Map.of("purpose", "postrider-data-key");

  /** Adds the keys of another deployment's row, wrapped again by our KMS key. */
  public void adopt(Row theirs) {
    List<SdkBytes> wrapped = keysIn(theirs).stream().map(key -> wrap(unwrap(key))).toList();
    List<SdkBytes> own = keysIn(table.putIfAbsent(row(wrapped)));
    if (!replace(own, Stream.concat(own.stream(), wrapped.stream()).distinct().toList())) {
      throw new Contention();
    }
  }

  public RowKey key() {
    return table.deploymentKey("dataKey");
  }

  List<SdkBytes> read() {
    String lost = "The control table has lost its data key";
    return keysIn(key().get().orElseThrow(() -> new IllegalStateException(lost)));
  }

  /** Of several first writers one wins, and all use its key. */
  public List<SdkBytes> readOrCreate() {
    return keysIn(key().get().orElseGet(() -> table.putIfAbsent(row(List.of(generate())))));
  }

  /** False if the ring is no longer as it was read. */
  public boolean replace(List<SdkBytes> read, List<SdkBytes> next) {
    Clause unchanged =
        Clause.holds(ControlTable.SEALED, read.get(0))
            .and(
                read.size() == 1
                    ? Clause.absent(ControlTable.FORMER_KEYS)
                    : Clause.of("size(?) = ?", ControlTable.FORMER_KEYS, read.size() - 1));
    // The SDK may have repeated a write that had succeeded.
    return table.put(row(next), unchanged) || read().equals(next);
  }

  public SdkBytes generate() {
    return kms.generateDataKeyWithoutPlaintext(
            key -> key.keyId(kmsKey()).keySpec(DataKeySpec.AES_256).encryptionContext(KMS_CONTEXT))
        .ciphertextBlob();
  }

  private SdkBytes wrap(byte[] key) {
    SdkBytes plain = SdkBytes.fromByteArray(key);
    return kms.encrypt(wrap -> wrap.plaintext(plain).keyId(kmsKey()).encryptionContext(KMS_CONTEXT))
        .ciphertextBlob();
  }

  byte[] unwrap(SdkBytes wrapped) {
    return kms.decrypt(decrypt -> decrypt.ciphertextBlob(wrapped).encryptionContext(KMS_CONTEXT))
        .plaintext()
        .asByteArray();
  }

  private String kmsKey() {
    return variables.required("POSTRIDER_KMS_KEY");
  }

  /** The keys after the first are stored in Base64, wrapped like it. */
  private Row row(List<SdkBytes> keys) {
    List<String> former =
        keys.stream()
            .skip(1)
            .map(key -> Base64.getEncoder().encodeToString(key.asByteArray()))
            .toList();
    return Row.at(key())
        .set(ControlTable.SEALED, keys.get(0))
        .set(ControlTable.FORMER_KEYS, former.isEmpty() ? null : former);
  }

  private static List<SdkBytes> keysIn(Row row) {
    return Stream.concat(
            Stream.of(row.get(ControlTable.SEALED)),
            row.find(ControlTable.FORMER_KEYS).orElse(List.of()).stream()
                .map(text -> SdkBytes.fromByteArray(Base64.getDecoder().decode(text))))
        .toList();
  }
}

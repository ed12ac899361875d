package postrider.store.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.inject.Singleton;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.random.RandomGenerator;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import postrider.core.Bytes;
import postrider.runtime.Cached;
import postrider.store.table.RowKey;
import software.amazon.awssdk.core.SdkBytes;

/**
 * Envelope encryption under the {@link KeyRing}, so a function calls KMS once in a while and never
 * once per endpoint or delivery. A ciphertext is bound to the row that it was sealed for, and is
 * useless if copied to another. It names no key: only the right one opens it.
 */
@Singleton
public final class Vault {
  /** How soon a new data key takes over. */
  public static final Duration RING_LIFETIME = Duration.ofMinutes(1);

  /** How soon disabling the KMS key takes effect. */
  private static final Duration KEY_LIFETIME = Duration.ofMinutes(15);

  private static final int NONCE_BYTES = 12;

  private final KeyRing ring;
  private final Clock clock;
  private final RandomGenerator random;
  private final Cached<List<SdkBytes>> recent;
  private final Map<SdkBytes, Cached<byte[]>> unwrapped = new ConcurrentHashMap<>();

  Vault(KeyRing ring, Clock clock, RandomGenerator random) {
    this.ring = ring;
    this.clock = clock;
    this.random = random;
    this.recent = new Cached<>(clock, RING_LIFETIME);
  }

  /** AES-256-GCM: a random nonce, then the ciphertext and its tag. */
  public SdkBytes seal(RowKey owner, String text) {
    byte[] nonce = Bytes.random(random, NONCE_BYTES);
    byte[] sealed =
        crypt(Cipher.ENCRYPT_MODE, sealingKey(), owner, nonce, text.getBytes(UTF_8)).orElseThrow();
    return SdkBytes.fromByteArray(
        ByteBuffer.allocate(nonce.length + sealed.length).put(nonce).put(sealed).array());
  }

  /** Returns nothing if no key decrypts the value. */
  public Optional<String> tryToOpen(RowKey owner, SdkBytes sealed) {
    return open(recent.get(ring::read), owner, sealed.asByteArray())
        .or(() -> open(ring.read(), owner, sealed.asByteArray()));
  }

  public String open(RowKey owner, SdkBytes sealed) {
    String failure =
        "The secret of " + owner.pk() + " " + owner.sk() + " is not sealed under this data key";
    return tryToOpen(owner, sealed).orElseThrow(() -> new IllegalStateException(failure));
  }

  /**
   * Derives a key that nobody can work out without this deployment's KMS key. A rotation changes
   * it.
   */
  public byte[] derive(String purpose) {
    return Bytes.hmac(sealingKey(), ("derived\n" + purpose).getBytes(UTF_8));
  }

  private Optional<String> open(List<SdkBytes> keys, RowKey owner, byte[] sealed) {
    byte[] nonce = Arrays.copyOf(sealed, NONCE_BYTES);
    byte[] input = Arrays.copyOfRange(sealed, NONCE_BYTES, sealed.length);
    return keys.stream()
        .flatMap(key -> crypt(Cipher.DECRYPT_MODE, unwrap(key), owner, nonce, input).stream())
        .findFirst()
        .map(text -> new String(text, UTF_8));
  }

  private byte[] sealingKey() {
    return unwrap(recent.get(ring::readOrCreate).get(0));
  }

  private byte[] unwrap(SdkBytes wrapped) {
    return unwrapped
        .computeIfAbsent(wrapped, first -> new Cached<>(clock, KEY_LIFETIME))
        .get(() -> ring.unwrap(wrapped));
  }

  /** Returns nothing if the input was sealed under another key, or for another row. */
  private static Optional<byte[]> crypt(
      int mode, byte[] dataKey, RowKey owner, byte[] nonce, byte[] input) {
    try {
      byte[] rowKey =
          Bytes.hmac(dataKey, ("row\n" + owner.pk() + "\n" + owner.sk()).getBytes(UTF_8));
      Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
      cipher.init(mode, new SecretKeySpec(rowKey, "AES"), new GCMParameterSpec(128, nonce));
      return Optional.of(cipher.doFinal(input));
    } catch (AEADBadTagException e) {
      return Optional.empty();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}

package postrider.core.signing;

import java.util.random.RandomGenerator;
import postrider.core.Bytes;
import postrider.core.Refusal;
import postrider.core.Text;

/**
 * The signature schemes that an endpoint can choose. All but the first match other webhook senders,
 * so that their receivers need no change.
 */
public enum Scheme {
  TIMESTAMPED(new TimestampedSigner()),
  STANDARD(new StandardSigner("webhook", 64)),
  SVIX(new StandardSigner("svix", 75)),
  HEX(new HexSigner()),
  BODY(BodySigner.DEFAULT);

  @SuppressWarnings("ImmutableEnumChecker") // no signer has state that changes
  private final Signer signer;

  Scheme(Signer signer) {
    this.signer = signer;
  }

  /** The signer with its default settings. */
  public Signer signer() {
    return signer;
  }

  public SigningSecret generate(RandomGenerator random) {
    return new SigningSecret(signer.secretFormat().fromRandom().apply(Bytes.random(random, 32)));
  }

  /** Accepts a secret that receivers already have. */
  public SigningSecret imported(String text) {
    SecretFormat format = signer.secretFormat();
    if (!format.isValid().test(text)) {
      throw Refusal.field(
          "signingSecret",
          "must be " + format.rule() + ", since 'signatureScheme' is " + Text.code(this) + ".");
    }
    return new SigningSecret(text);
  }
}

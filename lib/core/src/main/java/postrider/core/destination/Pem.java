package postrider.core.destination;

import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.ProviderException;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import postrider.core.Refusal;

/** Certificates and keys as people paste them: among other text, with any line breaks or none. */
public final class Pem {
  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END \\1-----", Pattern.DOTALL);
  private static final Map<String, String> SIGNATURES =
      Map.of(
          "RSA", "SHA256withRSA", "EC", "SHA256withECDSA", "EdDSA", "EdDSA", "Ed25519", "Ed25519");

  private Pem() {}

  /** Returns at least one certificate, or throws a refusal. */
  public static List<X509Certificate> certificates(String field, String text) {
    var all = new ArrayList<X509Certificate>();
    for (MatchResult block : blocks(text, "CERTIFICATE")) {
      try {
        var in = new ByteArrayInputStream(bytes(block));
        all.add((X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(in));
      } catch (CertificateException | IllegalArgumentException e) {
        throw Refusal.field(field, "holds a certificate that cannot be read.");
      }
    }
    if (all.isEmpty()) {
      throw Refusal.field(
          field, "holds no PEM certificate, from -----BEGIN CERTIFICATE----- to its END line.");
    }
    return all;
  }

  /** Returns the private key, or empty if it does not belong to the certificate. */
  public static Optional<PrivateKey> key(String text, X509Certificate certificate) {
    List<MatchResult> keys = blocks(text, ".*PRIVATE KEY");
    if (keys.isEmpty()) {
      throw badKey("holds no PEM private key, from -----BEGIN PRIVATE KEY----- to its END line.");
    }
    MatchResult block = keys.get(0);
    if (block.group().contains("ENCRYPTED")) {
      throw badKey("is protected by a password. Remove that with: openssl pkey -in key.pem");
    }
    if (block.group(1).startsWith("OPENSSH")) {
      throw badKey("is an OpenSSH key. Give the certificate's key as PKCS#8 or PKCS#1.");
    }
    PublicKey known = certificate.getPublicKey();
    try {
      byte[] der =
          block.group(1).equals("PRIVATE KEY") ? bytes(block) : asPkcs8(bytes(block), known);
      PrivateKey key =
          KeyFactory.getInstance(known.getAlgorithm())
              .generatePrivate(new PKCS8EncodedKeySpec(der));
      Signature proof = Signature.getInstance(SIGNATURES.getOrDefault(known.getAlgorithm(), ""));
      proof.initSign(key);
      proof.update(known.getEncoded());
      byte[] signed = proof.sign();
      proof.initVerify(known);
      proof.update(known.getEncoded());
      return proof.verify(signed) ? Optional.of(key) : Optional.empty();
    } catch (GeneralSecurityException | IllegalArgumentException | ProviderException e) {
      return Optional.empty();
    }
  }

  private static Refusal badKey(String why) {
    return Refusal.field("tls.clientKey", why);
  }

  static String of(List<X509Certificate> certificates) {
    var text = new StringBuilder();
    for (X509Certificate one : certificates) {
      try {
        text.append(block("CERTIFICATE", one.getEncoded()));
      } catch (CertificateException e) {
        throw new IllegalStateException(e);
      }
    }
    return text.toString();
  }

  static String of(PrivateKey key) {
    return block("PRIVATE KEY", key.getEncoded());
  }

  /**
   * PKCS#8 is an algorithm identifier followed by a PKCS#1 or SEC1 key. The public key starts with
   * the same identifier.
   */
  private static byte[] asPkcs8(byte[] key, PublicKey known) {
    byte[] info = known.getEncoded();
    int start = 2 + (info[1] < 0 ? info[1] & 0x7f : 0);
    var hex = HexFormat.of();
    String algorithm = hex.formatHex(info, start, start + 2 + info[start + 1]);
    return hex.parseHex(der("30", "020100" + algorithm + der("04", hex.formatHex(key))));
  }

  /** Encodes a DER value in hex. DER requires the shortest form of a length. */
  private static String der(String tag, String content) {
    int length = content.length() / 2;
    return tag
        + (length < 128 ? "%02x" : length < 256 ? "81%02x" : "82%04x").formatted(length)
        + content;
  }

  private static List<MatchResult> blocks(String text, String label) {
    return BLOCK.matcher(text).results().filter(block -> block.group(1).matches(label)).toList();
  }

  private static byte[] bytes(MatchResult block) {
    return Base64.getMimeDecoder().decode(block.group(2).replaceAll("\\\\[rn]", ""));
  }

  private static String block(String label, byte[] der) {
    String text = Base64.getEncoder().encodeToString(der);
    return "-----BEGIN " + label + "-----\n" + text + "\n-----END " + label + "-----\n";
  }
}

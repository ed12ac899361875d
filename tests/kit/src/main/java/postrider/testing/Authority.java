package postrider.testing;

import java.math.BigInteger;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import postrider.runtime.settings.TrustedRoots;

/**
 * A certificate with its key, which can issue others. The chain starts with its own and leaves out
 * the root.
 */
public record Authority(PrivateKey key, X509Certificate certificate, List<X509Certificate> chain) {
  /** The root that a {@link Rig} trusts. */
  public static final Authority ROOT = root("Test root");

  public static Authority root(String name) {
    return make(null, name, Instant.now().plus(Duration.ofDays(365)));
  }

  public static Authority selfSigned(String host) {
    return make(null, host, Instant.now().plus(Duration.ofDays(1)), host);
  }

  public Authority intermediate() {
    return make(this, "Test intermediate", Instant.now().plus(Duration.ofDays(365)));
  }

  /** Issues a server certificate for host names and literal addresses. */
  public Authority issue(String... hosts) {
    return issueUntil(Instant.now().plus(Duration.ofDays(1)), hosts);
  }

  /** The certificate is valid for the 400 days before the given time. */
  public Authority issueUntil(Instant notAfter, String... hosts) {
    return make(this, "Test server", notAfter, hosts);
  }

  /** Issues a client certificate with an RSA, EC or Ed25519 key. It outlasts any moved clock. */
  public Authority issueToClient(String name, String algorithm) {
    return make(
        this, name, algorithm, Instant.EPOCH, Instant.parse("9999-01-01T00:00:00Z"), "client.test");
  }

  public Authority withoutIntermediates() {
    return new Authority(key, certificate, List.of(certificate));
  }

  public String pem() {
    return "-----BEGIN CERTIFICATE-----\n"
        + Base64.getMimeEncoder().encodeToString(Unchecked.get(certificate::getEncoded))
        + "\n-----END CERTIFICATE-----\n";
  }

  public String keyPem() {
    return "-----BEGIN PRIVATE KEY-----\n"
        + Base64.getMimeEncoder().encodeToString(key.getEncoded())
        + "\n-----END PRIVATE KEY-----\n";
  }

  /** If any roots are given, the server asks for a client certificate from one of them. */
  public SSLContext serverContext(Authority... clients) {
    return Unchecked.get(
        () -> {
          KeyStore store = KeyStore.getInstance("JKS");
          store.load(null, null);
          store.setKeyEntry(
              "server",
              key,
              new char[0],
              (chain.isEmpty() ? List.of(certificate) : chain).toArray(X509Certificate[]::new));
          var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
          keys.init(store, new char[0]);
          SSLContext context = SSLContext.getInstance("TLS");
          context.init(
              keys.getKeyManagers(),
              clients.length == 0
                  ? null
                  : new TrustManager[] {
                    new TrustedRoots(Stream.of(clients).map(Authority::certificate).toList())
                        .trustManager()
                  },
              null);
          return context;
        });
  }

  private static Authority make(Authority issuer, String name, Instant notAfter, String... hosts) {
    return make(issuer, name, "EC", notAfter.minus(Duration.ofDays(400)), notAfter, hosts);
  }

  private static Authority make(
      Authority issuer,
      String name,
      String algorithm,
      Instant notBefore,
      Instant notAfter,
      String... hosts) {
    return Unchecked.get(
        () -> {
          KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
          generator.initialize(Map.of("EC", 256, "RSA", 2048, "Ed25519", 255).get(algorithm));
          KeyPair keys = generator.generateKeyPair();
          var subject = new X500Name("CN=" + name);
          var builder =
              new JcaX509v3CertificateBuilder(
                  issuer == null
                      ? subject
                      : X500Name.getInstance(
                          issuer.certificate.getSubjectX500Principal().getEncoded()),
                  BigInteger.valueOf(System.nanoTime()).abs(),
                  Date.from(notBefore),
                  Date.from(notAfter),
                  subject,
                  keys.getPublic());
          builder.addExtension(
              Extension.basicConstraints, true, new BasicConstraints(hosts.length == 0));
          if (hosts.length > 0) {
            var names =
                Stream.of(hosts)
                    .map(
                        host ->
                            new GeneralName(
                                host.matches("[\\d.]+|.*:.*")
                                    ? GeneralName.iPAddress
                                    : GeneralName.dNSName,
                                host));
            builder.addExtension(
                Extension.subjectAlternativeName,
                false,
                new GeneralNames(names.toArray(GeneralName[]::new)));
          }
          var signer =
              new JcaContentSignerBuilder("SHA256withECDSA")
                  .build(issuer == null ? keys.getPrivate() : issuer.key);
          X509Certificate made =
              new JcaX509CertificateConverter().getCertificate(builder.build(signer));
          return new Authority(
              keys.getPrivate(),
              made,
              issuer == null
                  ? List.of()
                  : Stream.concat(Stream.of(made), issuer.chain.stream()).toList());
        });
  }
}

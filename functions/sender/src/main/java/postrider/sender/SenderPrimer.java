package postrider.sender;

import jakarta.inject.Singleton;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.util.List;
import java.util.random.RandomGenerator;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import postrider.core.id.EventId;
import postrider.core.signing.Scheme;
import postrider.core.signing.Signer;
import postrider.runtime.Primer;
import postrider.runtime.settings.Settings;
import postrider.runtime.settings.TrustedRoots;

/** Warms up signing with a throwaway key, and TLS with a handshake that uses no socket. */
@Singleton
record SenderPrimer(Settings settings, Clock clock, RandomGenerator random) implements Primer {

  @Override
  public void prime() throws SSLException {
    var secrets = List.of(Scheme.TIMESTAMPED.generate(random));
    Signer signer = Scheme.TIMESTAMPED.signer();
    signer.sign(secrets, "", new EventId("primer"), clock.instant(), new byte[0]);
    SSLEngine tls = TrustedRoots.context(settings.trustedRoots().trustManager()).createSSLEngine();
    tls.setUseClientMode(true);
    tls.wrap(ByteBuffer.allocate(0), ByteBuffer.allocate(tls.getSession().getPacketBufferSize()));
  }
}

package postrider.kinds;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.net.ssl.SSLSocket;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.api.Calls;
import postrider.core.json.Json;
import postrider.testing.Authority;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Receiver.Behaviour;
import postrider.testing.Tenant;

class ClientTlsTest extends WithTenant {
  static final Authority OWN = Authority.root("A customer's root");

  /** The name in each request's certificate. */
  final List<String> clients = new CopyOnWriteArrayList<>();

  @AutoClose
  final Receiver guarded =
      Receiver.forClientsOf(OWN)
          .does(
              (request, socket) -> {
                clients.add(((SSLSocket) socket).getSession().getPeerPrincipal().getName());
                Behaviour.status(204, "Connection: close").answer(request, socket);
              });

  static String pem(String label, byte[] der) {
    return "-----BEGIN "
        + label
        + "-----\n"
        + Base64.getMimeEncoder(64, new byte[] {10}).encodeToString(der)
        + "\n-----END "
        + label
        + "-----\n";
  }

  static Json tls(Authority client) {
    return Json.object()
        .put("clientCertificate", client.pem())
        .put("clientKey", client.keyPem())
        .put("trustedCa", OWN.pem());
  }

  static String send(Tenant to) {
    String id = to.publish().text("id");
    rig.settle();
    return to.attempts(to.all("/webhook-deliveries?eventId=" + id).get(0))
        .get(0)
        .optional("errorDetail");
  }

  @ParameterizedTest
  @CsvSource({
    "RSA, PRIVATE KEY",
    "RSA, RSA PRIVATE KEY",
    "EC, PRIVATE KEY",
    "EC, EC PRIVATE KEY",
    "Ed25519, PRIVATE KEY"
  })
  void aKeyAndAChainWorkAsPeoplePasteThem(String algorithm, String label) throws IOException {
    Authority between = OWN.intermediate();
    Authority client = between.issueToClient("ann", algorithm);
    byte[] der = client.key().getEncoded();
    String key =
        pem(
            label,
            label.equals("PRIVATE KEY")
                ? der
                : PrivateKeyInfo.getInstance(der).getPrivateKey().getOctets());
    List<UnaryOperator<String>> pastings =
        List.of(
            text -> "\uFEFFBag Attributes\r\n" + text.replaceAll("\r?\n", "\r\n"),
            text -> text.replaceAll("\r?\n", " "),
            text -> text.replaceAll("\r?\n", "\\\\n"));
    Hook hook = Hook.create(tenant, guarded);
    for (UnaryOperator<String> paste : pastings) {
      String both = paste.apply(between.pem() + key + client.pem());
      hook.patch(
              Json.object()
                  .put(
                      "tls",
                      Json.object()
                          .put("clientCertificate", both)
                          .put("clientKey", both)
                          .put("trustedCa", paste.apply(OWN.pem()))))
          .ok();
      assertThat(send(tenant)).isNull();
    }
    assertThat(clients).containsExactly("CN=ann", "CN=ann", "CN=ann");
    assertThat(hook.read().object("tls").text("clientKey")).isEqualTo("********");
    assertThat(rig.everything()).doesNotContain("PRIVATE KEY");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void tenantsThatCallOneHostShareNoConnectionAndNoSession(boolean keepsConnections) {
    if (keepsConnections) {
      guarded.does(
          (request, socket) -> {
            clients.add(((SSLSocket) socket).getSession().getPeerPrincipal().getName());
            Behaviour.status(204).answer(request, socket);
          });
    }
    Tenant other = rig.tenant();
    Tenant uncertified = rig.tenant();
    Tenant plain = rig.tenant();
    Hook.create(tenant, guarded, "tls", tls(OWN.issueToClient("ann", "EC")));
    Hook.create(other, guarded, "tls", tls(OWN.issueToClient("bob", "EC")));
    Hook.create(uncertified, guarded, "tls", Json.object().put("trustedCa", OWN.pem()));
    Hook.create(plain, guarded);
    Stream.of(tenant, other, tenant, other).forEach(ClientTlsTest::send);
    assertThat(guarded.connections()).isEqualTo(keepsConnections ? 2 : 4);
    assertThat(send(uncertified)).isNotNull();
    assertThat(send(plain)).contains("trusted root");
    assertThat(clients).containsExactly("CN=ann", "CN=bob", "CN=ann", "CN=bob");
  }

  @Test
  void unusableTlsOptionsAreRefusedWithTheirCause() {
    Authority client = OWN.issueToClient("ann", "RSA");
    Hook hook = Hook.create(tenant, guarded, "tls", tls(client));
    Map.of(
            tls(client).put("clientKey", OWN.issueToClient("bob", "RSA").keyPem()),
            "does not belong",
            tls(client).put("clientKey", OWN.keyPem()),
            "does not belong",
            tls(client).put("clientKey", pem("RSA PRIVATE KEY", new byte[9])),
            "is damaged",
            tls(client).put("clientKey", pem("ENCRYPTED PRIVATE KEY", new byte[9])),
            "password",
            tls(client).put("clientKey", client.pem()),
            "no PEM private key",
            tls(client).put("clientKey", null),
            "give both",
            tls(client).put("clientCertificate", pem("CERTIFICATE", new byte[9])),
            "cannot be read",
            tls(client).put("trustedCa", "********"),
            "'tls.trustedCa' holds no PEM",
            tls(client).put("trustedCa", OWN.pem().repeat(30)),
            "8192",
            tls(OWN.issueUntil(Instant.now().minusSeconds(60), "a.test")),
            "expired on")
        .forEach(
            (tls, cause) ->
                Calls.assertProblem(
                    Calls.assertStoresNothing(rig, () -> hook.patch(Json.object().put("tls", tls))),
                    400,
                    "invalid_request",
                    cause));
    Calls.assertProblem(
        hook.patch("{\"url\":\"https://other.test\"}"), 400, "invalid_request", "give 'tls' again");
  }
}

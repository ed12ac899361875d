package postrider.options;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.testing.Hook;
import postrider.testing.Receiver;
import postrider.testing.Receiver.Behaviour;
import postrider.testing.SvixApi;
import postrider.testing.Tenant;

/** A receiver quotes what it refuses, and a viewer may read its replies. */
class QuotedSecretsTest extends WithOptions {
  static final String KEY = "Zq7/x+Kw9Rt2/Lm4+Vb8Np3Jd6Hs1Yc";
  static final String BEARER = "'headers':{'Authorization':'Bearer " + KEY + "'}";

  static Stream<String> spellings() {
    return Stream.of(
        KEY,
        KEY.toUpperCase(Locale.ROOT),
        KEY.replace("/", "\\/").replace("+", "\\u002B"),
        KEY.replace("/", "\\\\\\/"),
        KEY.replace("/", "&#x2F;").replace("+", "&#43;"),
        KEY.replace("+", " "),
        KEY.chars().mapToObj(c -> "%%%02x".formatted(c)).collect(joining()),
        URLEncoder.encode(URLEncoder.encode(KEY, UTF_8), UTF_8),
        KEY.substring(0, 5) + "\r\n" + KEY.substring(5, 20) + "\n" + KEY.substring(20),
        String.join("\0", KEY.split("")),
        KEY.substring(0, 13),
        KEY.substring(10),
        HexFormat.of().formatHex(KEY.getBytes(UTF_8)),
        base64(KEY),
        base64("a" + KEY),
        base64("ab" + KEY));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("spellings")
  void aHeadersValueIsMaskedHoweverItIsWritten(String spelling) {
    assertThat(kept(BEARER, request -> "Bad Bearer token (" + spelling + ")."))
        .isEqualTo("Bad Bearer token (********).");
    assertThat(rig.everything()).doesNotContain("Kw9Rt2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Basic YW5uOmh1bnRlcjI= | No ann with hunter2 in planning | No ******** with ******** in planning",
        "lang=x1; sid=k4T9z | Unknown session k4T9z. | Unknown session ********.",
        "SSWS k4T9z | Unknown key k4T9z. | Unknown key ********.",
        "a%2Fb%2Bc%3Dd-0123 | Unknown key a/b+c=d-0123. | Unknown key ********.",
        "2 | Version 2 ended in 2026. | Version ******** ended in 2026."
      })
  void aPartOfAHeaderThatTheReceiverParsedOutIsMasked(String value, String reply, String masked) {
    assertThat(kept("'headers':{'X-Key':'" + value + "'}", request -> reply)).isEqualTo(masked);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 12, 30})
  void nothingShowsOfASecretThatTheCaptureLimitCuts(int before) {
    String padding = " ".repeat(4096 - before);
    assertThat(kept(BEARER, request -> padding + KEY + " and more").strip())
        .isEqualTo("*".repeat(Math.min(8, before)));
  }

  @Test
  void nothingShowsOfASecretInWhichTheReplyBreaksOff() {
    receiver.does(
        Behaviour.raw("HTTP/1.1 401 No\r\nContent-Length: 99\r\n\r\nBad key " + KEY.substring(0, 7))
            .then((request, socket) -> socket.close()));
    assertThat(kept(BEARER)).isEqualTo("Bad key ********");
  }

  @Test
  void masksNeverTakeAReplyOverTheLimit() {
    assertThat(kept("'headers':{'X-Version':'2'}", request -> "2 ".repeat(2048))).hasSize(4096);
  }

  @Test
  void textThatIsNotASecretIsKeptUnchanged() {
    String reply =
        "{\"error\":\"Bearer token missing\",\"takes\":\"application\\/json %41 &amp;\"}";
    assertThat(kept(BEARER.replace("}", ",'Accept':'application/json'}"), request -> reply))
        .isEqualTo(reply);
  }

  @Test
  void anEchoDoesNotRevealASecretsNextLetterToSomeoneWhoKnowsItsStart() {
    String guesses =
        IntStream.rangeClosed('0', '9')
            .mapToObj(next -> KEY.substring(1, 8) + (char) next)
            .collect(joining(", "));
    assertThat(guesses).contains(KEY.substring(1, 9));
    assertThat(kept(BEARER, request -> guesses)).isEqualTo(guesses);
  }

  @Test
  void theSigningSecretAndTheSignatureAreMasked() {
    assertThat(
            kept(
                "'signatureScheme':'body','signatureHeader':'X-Mac','signingSecret':'" + KEY + "'",
                request -> "Got " + request.header("X-Mac") + " with " + KEY))
        .isEqualTo("Got ******** with ********");
  }

  @Test
  void theOtherSchemesSignatureIsMaskedButNotItsTimestamp() {
    assertThat(kept("'muted':false", request -> request.header("BusinessMode-Signature")))
        .matches("t=\\d+,v1=\\*{8}");
  }

  @Test
  void theClientSecretAndAPreviouslyRefusedTokenAreMasked() throws IOException {
    try (var issuer = Receiver.tls()) {
      issuer.does(
          replying(200, request -> "{\"access_token\":\"first-" + KEY + "\"}"),
          replying(200, request -> "{\"access_token\":\"the-second-token\"}"));
      assertThat(
              kept(
                  "'oauth2':{'tokenUrl':'"
                      + issuer.url()
                      + "','clientId':'a','clientSecret':'open-sesame'}",
                  request -> "Not first-" + KEY + ", the-second-token or open-sesame"))
          .isEqualTo("Not ********, ******** or ********");
    }
  }

  @Test
  void aSvixEndpointsRepliesShowNoSecret() {
    var svix = new SvixApi(rig.admin);
    Tenant tenant = rig.tenant();
    String app = "/app/" + tenant.id();
    String endpoint =
        svix.post(app + "/endpoint", "{'url':'" + receiver.url() + "'}").ok().text("id");
    svix.send("PUT", app + "/endpoint/" + endpoint + "/headers", "{" + BEARER + "}").ok();
    receiver.does(replying(401, request -> "Bad " + request.header("Authorization")));
    svix.post(app + "/msg", "{'eventType':'a','payload':{}}").ok();
    rig.settle();

    assertThat(svix.all(app + "/attempt/endpoint/" + endpoint + "?limit=9", "response"))
        .containsExactly("Bad Bearer ********");
  }

  private String kept(String options, Function<Receiver.Request, String> body) {
    receiver.does(replying(401, body));
    return kept(options);
  }

  private String kept(String options) {
    Hook hook = hook("'captureResponseBody':true," + options);
    hook.tenant().publish();
    rig.settle();
    return hook.tenant().attempts(hook.tenant().delivery()).get(0).text("responseBody");
  }

  private static Behaviour replying(int status, Function<Receiver.Request, String> body) {
    return (request, socket) -> {
      String text = body.apply(request);
      Behaviour.raw(
              "HTTP/1.1 " + status + " X\r\nContent-Length: " + text.length() + "\r\n\r\n" + text)
          .answer(request, socket);
    };
  }

  private static String base64(String text) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(text.getBytes(UTF_8));
  }
}

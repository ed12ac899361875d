package postrider.api;

import static org.assertj.core.api.Assertions.assertThat;
import static postrider.api.Calls.assertProblem;
import static postrider.api.Calls.json;
import static postrider.api.Calls.send;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.zip.CRC32;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.client.Answer;
import postrider.core.json.Json;
import postrider.testing.Logo;
import postrider.testing.Rig;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;

class PortalTest {
  static final String APP = "https://app.example.com";

  @AutoClose static final Rig rig = Rig.start();

  static String png(int bytes) {
    return Logo.url(Arrays.copyOf(Logo.png(0), bytes));
  }

  static Answer put(Object body) {
    Answer answer = send(rig.admin, "PUT", "/portal", body);
    rig.clock.advance(Duration.ofSeconds(10));
    return answer;
  }

  @Test
  void portalSettingsAreNormalizedAsBrowsersSpellThem() {
    put(Json.object()
            .put("name", "Acme")
            .put("color", "#0AF")
            .put("logo", png(65_536))
            .put("origins", List.of(" HTTPS://App.Example.com:443/", APP, "http://localhost:3000")))
        .ok();
    Answer portal = rig.admin.get("/portal");
    assertThat(List.of(portal.text("name"), portal.text("color"), portal.text("logo")))
        .containsExactly("Acme", "#00aaff", png(65_536));
    assertThat(portal.object("origins").body())
        .isEqualTo(json("['" + APP + "','http://localhost:3000']"));
  }

  @Test
  void onlyThePortalsOriginsMayFrameTheConsoleAndCallTheApi() {
    put(Json.object().put("origins", List.of(APP))).ok();
    var page = rig.anyone.get("/console").headers();
    assertThat(page.firstValue("Content-Security-Policy").orElseThrow())
        .contains("frame-ancestors " + APP + ";");
    assertThat(page.firstValue("X-Frame-Options")).isEmpty();
    Answer asked = send(rig.anyone.with("Origin", APP), "OPTIONS", "/projects", "");
    assertThat(asked.status()).isEqualTo(204);
    assertThat(asked.headers().firstValue("Access-Control-Allow-Headers").orElseThrow())
        .contains("Authorization", "Idempotency-Key");
    assertThat(
            List.of(
                asked,
                rig.admin.with("Origin", APP).get("/projects"),
                rig.anyone.with("Origin", APP).get("/projects")))
        .map(PortalTest::allowed)
        .containsOnly(APP);
    assertThat(List.of(APP + ".evil.test", "null", "http://app.example.com"))
        .map(origin -> allowed(send(rig.anyone.with("Origin", origin), "OPTIONS", "/projects", "")))
        .containsOnly("");

    put("{}").ok();
    assertThat(allowed(rig.admin.with("Origin", APP).get("/projects"))).isEmpty();
    assertThat(
            rig.anyone
                .get("/console")
                .headers()
                .firstValue("Content-Security-Policy")
                .orElseThrow())
        .contains("frame-ancestors 'none'");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "*",
        "https://*.example.com",
        "app.example.com",
        "http://app.example.com",
        APP + "/portal",
        APP + "; script-src *"
      })
  void anOriginIsOneSiteAndNothingElse(String origin) {
    assertProblem(
        put(Json.object().put("origins", List.of(origin))), 400, "invalid_request", "'origins'");
  }

  @Test
  void aColourOrALogoOfAnotherKindIsRefused() {
    assertProblem(put(json("{'color':'red;x:y'}")), 400, "invalid_request", "'color'");
    for (String logo :
        List.of(
            png(65_537),
            png(7),
            "data:image/svg+xml,<svg/>",
            "https://example.com/a.png",
            "data:image/png;base64,PHN2Zy8+PHN2Zy8+")) {
      assertProblem(put(Json.object().put("logo", logo)), 400, "invalid_request", "'logo'");
    }
  }

  @Test
  void aPngThatIsCutShortChangedOrShortOfPixelsIsRefused() {
    byte[] whole = Logo.png(0);
    byte[] changed = whole.clone();
    changed[whole.length / 2] ^= 1;
    ByteBuffer taller = ByteBuffer.wrap(whole.clone()).putInt(20, 33);
    var checksum = new CRC32();
    checksum.update(taller.array(), 12, 17);
    taller.putInt(29, (int) checksum.getValue());

    for (String logo :
        List.of(png(9), png(whole.length - 1), Logo.url(changed), Logo.url(taller.array()))) {
      assertProblem(put(Json.object().put("logo", logo)), 400, "invalid_request", "damaged");
    }
  }

  @Test
  void aPatchKeepsWhatItLeavesOutEvenIfThatIsChangedWhileItRuns() {
    put(Json.object().put("name", "Acme").put("logo", png(65_536))).ok();
    var first = new AtomicBoolean(true);
    rig.aws.before(
        request -> {
          if (request instanceof PutItemRequest && first.getAndSet(false)) {
            send(rig.admin, "PATCH", "/portal", Json.object().put("origins", List.of(APP))).ok();
          }
          return request;
        });

    send(rig.admin, "PATCH", "/portal", json("{'color':'#000','logo':null}")).ok();

    rig.aws.reset();
    assertThat(rig.admin.get("/portal").body())
        .isEqualTo(json("{'name':'Acme','color':'#000000','logo':null,'origins':['" + APP + "']}"));
  }

  private static String allowed(Answer answer) {
    return answer.headers().firstValue("Access-Control-Allow-Origin").orElse("");
  }
}

package postrider.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.ColorScheme;
import com.microsoft.playwright.options.FilePayload;
import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.core.json.Json;
import postrider.testing.Logo;

/** The portal's form, and the branding that it sets. */
class PortalJourneysTest extends BrowserTestBase {
  private static final byte[] LOGO = Logo.png(0xe8590c);

  private void openForm(Json portal) {
    setPortal(portal);
    enterAsAdmin();
    link("Portal").click();
    field("Name").waitFor();
  }

  private void chooseLogo(byte[] file) {
    field("Logo").setInputFiles(new FilePayload("logo.png", "image/png", file));
  }

  private void save() {
    button("Save").click();
    assertShows("Saved.");
    button("Dismiss").click();
  }

  @Test
  void theFormKeepsBothWhatIsTypedAndWhatAColleagueHasSaved() {
    openForm(Json.object().put("name", "Old"));
    field("Name").fill("Mine");
    put("/portal", Json.object().put("name", "Old").put("color", "#112233"));
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
    assertThat(field("Colour")).hasValue("#112233");
    assertThat(field("Name")).hasValue("Mine");

    var asked = new AtomicReference<String>();
    page.onceDialog(
        question -> {
          asked.set(question.message());
          question.dismiss();
        });
    link("Projects").click();
    assertThat(asked).hasValue("Leave without saving?");

    put("/portal", Json.object().put("name", "Theirs").put("origins", List.of("https://a.test")));
    button("Save").click();
    assertShows("somebody has changed “Name” to “Theirs” meanwhile");
    save();
    assertThat(rig.admin.get("/portal").body()).contains("Mine", "a.test", "\"color\":null");
    assertThat(field("Origins")).hasValue("https://a.test");
    link("Projects").click();
    header("Projects").waitFor();
  }

  @Test
  void aBrokenLogoIsRefusedAndOfANewLogoAndNoneTheLaterChoiceStands() {
    expectedErrors.add("400");
    openForm(Json.object().put("logo", Logo.url(LOGO)));
    chooseLogo(Arrays.copyOf(LOGO, LOGO.length / 2));
    button("Save").click();
    assertShows("“Logo” is a damaged or incomplete PNG file.");

    field("Remove the logo").check();
    chooseLogo(LOGO);
    assertThat(field("Remove the logo")).not().isChecked();
    save();
    assertThat(rig.admin.get("/portal").text("logo")).isEqualTo(Logo.url(LOGO));

    chooseLogo(LOGO);
    field("Remove the logo").check();
    save();
    assertThat(rig.admin.get("/portal").optional("logo")).isNull();
    assertThat(field("Remove the logo")).hasCount(0);
    link("Projects").click();
    header("Projects").waitFor();
  }

  @ParameterizedTest
  @ValueSource(strings = {"ffffff", "171922"})
  void aLogoAndAnAccentInThePagesOwnColourStandOutFromIt(String colour) throws IOException {
    openForm(
        Json.object()
            .put("name", "Shop")
            .put("color", "#" + colour)
            .put("logo", Logo.url(Logo.png(Integer.parseInt(colour, 16)))));
    screen.locator(".brand img:is(.dark, .light)").waitFor();

    for (ColorScheme scheme : List.of(ColorScheme.DARK, ColorScheme.LIGHT)) {
      page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(scheme));
      page.screenshot(
          new Page.ScreenshotOptions()
              .setPath(Path.of("target/screens", "branding-" + colour + "-" + scheme + ".png")));
      // Above the button's text, and through the logo's ring.
      assertThat(contrastNearTop(button("Save"), 7)).as("%s button", scheme).isGreaterThan(3);
      assertThat(contrastNearTop(screen.locator(".brand img"), 16))
          .as("%s logo", scheme)
          .isGreaterThan(3);
    }
  }

  /** WCAG's ratio of the lightest to the darkest pixel, down the middle from just above it. */
  private double contrastNearTop(Locator element, int pixels) throws IOException {
    var box = element.boundingBox();
    byte[] strip =
        page.screenshot(
            new Page.ScreenshotOptions().setClip(box.x + box.width / 2, box.y - 2, 1, pixels));
    BufferedImage image = ImageIO.read(new ByteArrayInputStream(strip));
    var shades =
        Arrays.stream(image.getRGB(0, 0, 1, image.getHeight(), null, 0, 1))
            .mapToDouble(rgb -> Math.pow(new Color(rgb).getGreen() / 255.0, 2.2) + 0.05)
            .summaryStatistics();
    return shades.getMax() / shades.getMin();
  }

  @Test
  void aColleaguesLogoIsNeitherReplacedNorRemovedWithoutAWarning() {
    openForm(Json.object().put("logo", Logo.url(Logo.png(0x111111))));
    chooseLogo(LOGO);
    String theirs = Logo.url(Logo.png(0x222222));
    put("/portal", Json.object().put("logo", theirs).put("name", "Theirs"));
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
    assertThat(field("Name")).hasValue("Theirs");
    button("Save").click();
    assertShows("somebody has uploaded a new logo meanwhile");
    assertThat(rig.admin.get("/portal").text("logo")).isEqualTo(theirs);
    save();
    assertThat(rig.admin.get("/portal").text("logo")).isEqualTo(Logo.url(LOGO));

    field("Remove the logo").check();
    put("/portal", Json.object().put("logo", theirs));
    button("Save").click();
    assertShows("somebody has uploaded a new logo meanwhile");
    save();
    assertThat(rig.admin.get("/portal").optional("logo")).isNull();
  }
}

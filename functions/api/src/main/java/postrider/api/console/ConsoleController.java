package postrider.api.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.micronaut.http.HttpResponse;
import io.micronaut.http.MutableHttpResponse;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.swagger.v3.oas.annotations.Hidden;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import postrider.api.access.Access;
import postrider.core.Bytes;
import postrider.core.Refusal;
import postrider.core.json.Json;
import postrider.core.project.Portal;
import postrider.runtime.settings.Settings;

@Controller("/console")
@Hidden
final class ConsoleController {
  /** Trusted Types with no policy: the browser refuses to turn any string into markup. */
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors %s;"
          + " require-trusted-types-for 'script'; trusted-types 'none'";

  /**
   * A request's path is used only as a key into this map, so nothing else on the class path is
   * served.
   */
  private static final Map<String, String> TYPES =
      Map.of("main.js", "text/javascript", "main.css", "text/css", "icon.svg", "image/svg+xml");

  private final String version;
  private final String page;

  private final Portals portals;

  ConsoleController(Settings settings, Portals portals) throws IOException {
    this.portals = portals;
    version = Bytes.hash(read("main.js") + read("main.css") + read("icon.svg")).substring(0, 16);
    page =
        read("index.html")
            .replace("{files}", "/console/" + version)
            // Letters, digits and hyphens, so it needs no escaping.
            .replace("{headerPrefix}", settings.headerPrefix())
            .replace("{aws}", Boolean.toString(settings.awsDestinations()));
  }

  @Get
  HttpResponse<byte[]> page(Access.Anyone access) {
    Portal portal = portals.current();
    String branding =
        Json.object()
            .put("name", portal.name())
            .put("color", portal.color())
            .put("logo", portal.logo())
            .toString();
    // After percent-encoding, the value has no character that is special in an HTML attribute.
    return reply(
        page.replace("{branding}", URLEncoder.encode(branding, UTF_8).replace("+", "%20")),
        "text/html",
        "no-store",
        portal.origins());
  }

  /** The path changes with the files' content, so a browser fetches each of them once. */
  @Get("/{version}/{+name}")
  HttpResponse<byte[]> file(Access.Anyone access, String version, String name) throws IOException {
    String type = TYPES.get(name);
    if (type == null || !version.equals(this.version)) {
      throw Refusal.notFound("file");
    }
    return reply(read(name), type, "public, max-age=31536000, immutable", List.of());
  }

  private static String read(String name) throws IOException {
    try (InputStream in = ConsoleController.class.getResourceAsStream("/console/" + name)) {
      return new String(requireNonNull(in, name).readAllBytes(), UTF_8);
    }
  }

  private static HttpResponse<byte[]> reply(
      String text, String type, String caching, List<String> frameAncestors) {
    MutableHttpResponse<byte[]> reply =
        HttpResponse.ok(text.getBytes(UTF_8))
            .contentType(type + "; charset=utf-8")
            .header("Cache-Control", caching)
            .header(
                "Content-Security-Policy",
                POLICY.replace(
                    "%s", frameAncestors.isEmpty() ? "'none'" : String.join(" ", frameAncestors)))
            .header("Referrer-Policy", "no-referrer")
            .header("Cross-Origin-Opener-Policy", "same-origin");
    return frameAncestors.isEmpty() ? reply.header("X-Frame-Options", "DENY") : reply;
  }
}

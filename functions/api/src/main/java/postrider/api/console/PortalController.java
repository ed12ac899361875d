package postrider.api.console;

import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Patch;
import io.micronaut.http.annotation.Put;
import io.micronaut.serde.annotation.Serdeable;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.validation.constraints.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;
import postrider.api.access.Access;
import postrider.core.Text;
import postrider.core.project.Portal;
import postrider.runtime.json.PatchField;
import postrider.store.project.PortalStore;

@Controller("/portal")
@Tag(name = "Portal")
record PortalController(PortalStore store) {
  /**
   * The portal's settings. Null removes a value. A PUT also removes the values that it leaves out,
   * and a PATCH keeps them.
   *
   * @param color the accent color, such as #0a66c2
   * @param logo a PNG of up to 64 KiB, as a data: URL
   * @param origins the origins that may frame the console, and call the API from a browser
   */
  record NewPortal(
      @Size(min = 1, max = 256) PatchField<String> name,
      PatchField<String> color,
      PatchField<String> logo,
      @Size(max = Portal.MAX_ORIGINS) PatchField<List<String>> origins) {
    Portal onto(Portal now) {
      return new Portal(
          name.map(Text::name).apply(now.name()),
          color.map(Portal::checkedColor).apply(now.color()),
          logo.map(Portal::checkedLogo).apply(now.logo()),
          origins.map(Portal::checkedOrigins).apply(now.origins(), List.of()));
    }
  }

  /** How the console looks, and who may embed it. */
  @Serdeable.Serializable
  @Schema(name = "Portal")
  record View(
      @Nullable String name, @Nullable String color, @Nullable String logo, List<String> origins) {
    static View of(Portal portal) {
      return new View(portal.name(), portal.color(), portal.logo(), portal.origins());
    }
  }

  /** Gives the portal's branding and origins. */
  @Get
  View getPortal(Access.Known access) {
    return View.of(store.read());
  }

  /** Sets the portal's branding and origins. They take effect within 10 seconds. */
  @Put
  View putPortal(Access.Admin access, @Body NewPortal body) {
    Portal portal = body.onto(Portal.NONE);
    store.save(portal);
    return audited(access, portal);
  }

  /** Changes the fields that are given, and no other. They take effect within 10 seconds. */
  @Patch
  View changePortal(Access.Admin access, @Body NewPortal body) {
    return audited(access, store.change(body::onto));
  }

  private static View audited(Access.Admin access, Portal portal) {
    access.auditLog().changed("portal.change", String.join(" ", portal.origins()));
    return View.of(portal);
  }
}

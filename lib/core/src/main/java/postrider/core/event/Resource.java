package postrider.core.event;

import postrider.core.Text;
import postrider.core.json.Json;

/** The thing that an event is about. */
public record Resource(String type, String id) {
  public Resource {
    Text.sized("resource.type", type, 256);
    Text.sized("resource.id", id, 256);
  }

  Json toJson() {
    return Json.object().put("type", type).put("id", id);
  }
}

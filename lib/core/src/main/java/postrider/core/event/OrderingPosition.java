package postrider.core.event;

import java.util.HexFormat;
import java.util.List;
import postrider.core.Bytes;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.json.Json;

/**
 * An event's position among the events of its resource. It is assigned at publish time.
 *
 * @param group a hash of the resource, which must not be named because this outlasts an erasure
 * @param sequence higher than that of every event then in the group. Concurrent publishes can get
 *     the same number
 * @param endpoints the ordered endpoints that get the event
 * @param unfiltered those endpoints whose filter the publish had no time for, and left to the
 *     sender
 */
public record OrderingPosition(
    String group, long sequence, List<EndpointId> endpoints, List<EndpointId> unfiltered) {
  public static final int GROUP_DIGITS = 24;

  public static String groupOf(ProjectId project, Resource resource) {
    return Bytes.hash(
            Json.object().put(project.value(), List.of(resource.type(), resource.id())).toString())
        .substring(0, GROUP_DIGITS);
  }

  /** The key sorts by group, and then by sequence number. */
  public String orderingKey() {
    return group + HexFormat.of().toHexDigits(sequence);
  }
}

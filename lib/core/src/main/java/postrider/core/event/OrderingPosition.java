package postrider.core.event;

import java.util.HexFormat;
import java.util.List;
import postrider.core.Bytes;
import postrider.core.endpoint.EndpointId;
import postrider.core.json.Json;
import postrider.core.project.ProjectId;

/**
 * An event's place among those of its resource, taken when it is published.
 *
 * @param group stands for the resource without naming it, since it outlasts an erasure
 * @param sequence above that of every event which was then in the line. Publishes that overlap can
 *     share one
 * @param endpoints the ordered ones that get it
 * @param unfiltered those of them whose filter the publish had no time for, and left to the sender
 */
public record OrderingPosition(
    String group, long sequence, List<EndpointId> endpoints, List<EndpointId> unfiltered) {
  public static final int GROUP_DIGITS = 24;

  public static String groupOf(ProjectId project, Resource resource) {
    return Bytes.hash(
            Json.object().put(project.value(), List.of(resource.type(), resource.id())).toString())
        .substring(0, GROUP_DIGITS);
  }

  /** Sorts by line, and then by number. */
  public String orderingKey() {
    return group + HexFormat.of().toHexDigits(sequence);
  }
}

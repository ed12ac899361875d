package postrider.core.project;

import java.text.Normalizer;
import java.time.Instant;
import java.util.Locale;
import postrider.core.id.ProjectId;

/**
 * A tenant. Endpoints, events and deliveries each belong to exactly one.
 *
 * @param revocations how often its portal links have been revoked
 * @param keepsOrder whether it has ever had an ordered endpoint
 */
public record Project(
    ProjectId id,
    Profile profile,
    Instant createdAt,
    long revocations,
    OtherNames names,
    boolean keepsOrder) {
  public Project with(Profile other, OtherNames otherNames) {
    return new Project(id, other, createdAt, revocations, otherNames, keepsOrder);
  }

  /**
   * A portal link contains this stamp, and stops working when it changes. It also changes when a
   * project is created again with the same id.
   */
  public String linkStamp() {
    return createdAt.toEpochMilli() + "." + revocations;
  }

  /** Whether the text is a part of its name or id, in any letter case. */
  public boolean isFoundBy(String text) {
    String part = folded(text);
    return folded(profile.name()).contains(part) || folded(id.value()).contains(part);
  }

  /** Upper case unifies the two sigmas, and a sharp s with ss. The removed dot is a Turkish I's. */
  private static String folded(String text) {
    return Normalizer.normalize(text, Normalizer.Form.NFKC)
        .toLowerCase(Locale.ROOT)
        .toUpperCase(Locale.ROOT)
        .replace("\u0307", "");
  }
}

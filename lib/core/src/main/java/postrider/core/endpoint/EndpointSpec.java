package postrider.core.endpoint;

import java.util.Optional;
import java.util.Set;
import postrider.core.Text;
import postrider.core.destination.Identity;
import postrider.core.destination.Target;
import postrider.core.signing.SigningSecret;

/**
 * An endpoint as its owner wants it: the command to create one, or to change one.
 *
 * @param signingSecret a secret that the receiver already has; used only at creation
 * @param pauses the pauses to add to any that the endpoint has
 */
public record EndpointSpec(
    String name,
    Target target,
    Options options,
    Labels labels,
    Identity.Change identity,
    Optional<SigningSecret> signingSecret,
    Set<Pause> pauses) {
  public EndpointSpec {
    Text.name(name);
  }
}

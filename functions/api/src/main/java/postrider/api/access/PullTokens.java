package postrider.api.access;

import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import postrider.core.Bytes;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.store.endpoint.EndpointStore;

/** A pull endpoint's token names its endpoint, which keeps a hash of the random part. */
@Singleton
public record PullTokens(EndpointStore endpoints) {
  static final String PREFIX = "pull_";
  private static final Pattern TOKEN =
      Pattern.compile(PREFIX + "([0-9a-f]{16})([0-9a-f]{40})_(.+)");

  public static String secret(RandomGenerator random) {
    return Bytes.randomHex(random, 40);
  }

  public static String of(ProjectId project, EndpointId endpoint, String secret) {
    return PREFIX + endpoint.digits() + secret + "_" + project;
  }

  Optional<Caller> verify(String token) {
    Matcher parts = TOKEN.matcher(token);
    if (!parts.matches()) {
      return Optional.empty();
    }
    var endpoint = new EndpointId(parts.group(1));
    Optional<ProjectId> project = ProjectId.parse(parts.group(3));
    return project
        .flatMap(id -> endpoints.find(id, endpoint))
        .filter(found -> found.target().acceptsPullToken(parts.group(2)))
        .map(found -> new Caller.Puller(project.get(), endpoint));
  }
}

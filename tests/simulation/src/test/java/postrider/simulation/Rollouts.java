package postrider.simulation;

import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Changes the settings as CloudFormation does: one function after another, and sometimes with a
 * rollback.
 */
final class Rollouts {
  private final SimulationContext sim;
  private final SimulatedDeployment deployment;
  private final Map<Lambda.Kind, DeployedVersion> live = new EnumMap<>(Lambda.Kind.class);
  private DeployedVersion previous;
  private DeployedVersion target;
  private int shards;

  Rollouts(SimulationContext sim, SimulatedDeployment deployment) {
    this.sim = sim;
    this.deployment = deployment;
    begin(deployment.versions.get(0));
    finish();
  }

  DeployedVersion of(Lambda.Kind kind) {
    return live.get(kind);
  }

  /** Continues a rollout, or begins one. */
  void act() {
    if (behind().findAny().isEmpty()) {
      if (sim.injects(Fault.CHANGED_SETTINGS)) {
        begin(
            sim.anyOf(deployment.versions.stream().filter(other -> !other.equals(target)))
                .orElseThrow());
      }
    } else if (!target.equals(previous) && sim.injects(Fault.ROLLBACK)) {
      target = previous;
    }
    for (long count = sim.between(1, 3); count > 0; count--) {
      sim.anyOf(behind()).ifPresent(kind -> live.put(kind, target));
    }
  }

  void finish() {
    Stream.of(Lambda.Kind.values()).forEach(kind -> live.put(kind, target));
  }

  private void begin(DeployedVersion version) {
    previous = target;
    target = version;
    shards = Math.max(shards, version.shards());
    deployment.saveShardCount(shards);
  }

  private Stream<Lambda.Kind> behind() {
    return live.keySet().stream().filter(kind -> !live.get(kind).equals(target));
  }
}

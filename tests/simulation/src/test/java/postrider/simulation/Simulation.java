package postrider.simulation;

import static postrider.simulation.SimulationContext.HOUR;
import static postrider.simulation.SimulationContext.MINUTE;
import static postrider.simulation.SimulationContext.SECOND;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import postrider.testing.Rig;

/**
 * Runs one seed: periods of work and faults, each followed by a period without faults in which
 * everything must settle.
 */
final class Simulation {
  private static final int MAX_ROUNDS = 40;

  final SimulationContext sim;
  final Lambda lambda;
  final RowHistory rowHistory;
  final WriteChecks writeChecks;
  final SweeperQueues sweeperQueues;
  final QueuePollers queues;
  final CustomerAccounts accounts;

  private final Rollouts rollouts;
  private final Model model = new Model();
  private final StreamPollers streams;
  private final Receivers receivers;
  private final Publishers publishers;
  private final EndpointOwners owners;
  private final Operators operators;
  private final Pullers pullers;
  private final FinalChecks finalChecks;

  /** The possible next steps. A step that is listed more often is more likely. */
  private final List<Runnable> steps = new ArrayList<>();

  Simulation(SimulatedDeployment deployment, SimulationContext sim, Targets targets) {
    Rig rig = deployment.rig;
    this.sim = sim;
    rollouts = new Rollouts(sim, deployment);
    lambda = new Lambda(sim, rollouts);
    writeChecks = new WriteChecks(sim, lambda, model);
    rowHistory = new RowHistory(rig, sim, writeChecks);
    sweeperQueues = new SweeperQueues(rig, sim);
    queues = new QueuePollers(rig, sim, lambda, sweeperQueues);
    streams = new StreamPollers(deployment, sim, lambda, sweeperQueues, model);
    receivers = new Receivers(sim, lambda, model);
    targets.plain().does(receivers);
    targets.forClients().does(receivers);
    accounts = new CustomerAccounts(sim, lambda, model, receivers);
    var api = new ApiClient(deployment.adminKey, sim, lambda);
    publishers = new Publishers(rig, sim, api, queues, model);
    owners = new EndpointOwners(sim, api, model, targets);
    operators = new Operators(sim, api, model);
    pullers = new Pullers(sim, api, model, receivers);
    finalChecks = new FinalChecks(rig, sim, model, rowHistory);
    addStep(30, queues::poll);
    addStep(10, streams::fanOut);
    addStep(8, publishers::publish);
    addStep(8, owners::act);
    addStep(5, operators::act);
    addStep(3, new Erasers(sim, api, model)::act);
    addStep(4, pullers::act);
    addStep(3, this::sweep);
    addStep(3, rollouts::act);
    addStep(2, streams::relayOutbox);
    addStep(1, streams::scanOutbox);
    addStep(8, () -> sim.pass(sim.between(0, 4 * SECOND)));
  }

  /**
   * Any four consecutive seeds include stalled senders, many disabled endpoints, and enough days
   * for rows to expire.
   */
  void run(long seed) {
    owners.signUp("tenant-a");
    owners.signUp("tenant-b");
    model.projects.forEach(rowHistory::backdate);
    if (seed % 2 == 1) {
      owners.addDisabledEndpoints("tenant-a");
    }
    runWithFaults(200);
    if (seed % 2 == 0) {
      stallSenders();
    }
    runWithFaults(200);
    if (seed % 4 == 1) {
      dayWithoutFanOut();
    }
    if (seed % 4 == 3) {
      deadOrderedEndpoint();
    }
    // Days pass, so that backlogged deliveries time out and rows expire.
    for (long days = seed % 4 == 3 ? 6 : 0; days > 0; days--) {
      settle();
      rowHistory.expire();
      publishers.forgetRecentEvents();
      sim.pass(sim.between(16, 23) * HOUR);
      runWithFaults(60);
    }
    sim.faultsOff = true;
    receivers.fix();
    owners.endPauses();
    settle();
    waitUntil(
        () -> {
          operators.skipFailures();
          return unfinished()
              .map(Object::toString)
              .findFirst()
              .or(this::remainingWork)
              .or(finalChecks::payloadLeft);
        });
    finalChecks.checkSettled();
    finalChecks.checkTables();
    sim.assertNoPromiseIsBroken();
  }

  /** Runs other steps while a function is frozen. */
  void runOtherSteps() {
    for (long left = sim.between(1, 8); left > 0; left--) {
      sim.oneOf(steps).run();
    }
  }

  /** Gives other senders the chance to take over a frozen sender's delivery. */
  void takeOver() {
    sweep();
    queues.poll();
    runOtherSteps();
  }

  private void runWithFaults(int length) {
    sim.faultsOff = false;
    receivers.changeHealth();
    for (int i = 0; i < length; i++) {
      if (sim.chance(0.04)) {
        sim.pass(sim.between(0, sim.oneOf(List.of(1, 1, 6, 25)) * MINUTE));
      }
      sim.oneOf(steps).run();
      sim.assertNoPromiseIsBroken();
    }
  }

  /** No sender reads its queue, while the sweeper keeps running without faults. */
  private void stallSenders() {
    sim.log("stalled senders");
    sim.faultsOff = true;
    publishers.publish();
    streams.fanOut();
    for (int i = 0; i < 16; i++) {
      sim.pass(MINUTE);
      sweep();
      for (String id : model.manifested) {
        sim.check(
            !model.isUnlisted(id), "a delivery shows in the lists while senders are stalled", id);
      }
    }
  }

  /**
   * The endpoint's failed deliveries expire one after another, and the rest stay blocked for too
   * long.
   */
  private void deadOrderedEndpoint() {
    settle();
    String project = sim.anyOf(model.liveProjects()).orElseThrow();
    receivers.kill(owners.createOrdered(project));
    sim.pass(2 * MINUTE);
    publishers.publishSeries(project, 8);
  }

  private void dayWithoutFanOut() {
    settle();
    sim.log("a day without fan-out");
    for (int i = 0; i < 5; i++) {
      publishers.publish();
    }
    streams.loseEvents();
    sim.pass(25 * HOUR);
  }

  private void settle() {
    sim.faultsOff = true;
    sim.log("faults stop");
    rollouts.finish();
    owners.resolveUnansweredCalls();
    // The first scan only finishes one that a fault interrupted.
    streams.scanOutbox();
    streams.scanOutbox();
    waitUntil(this::remainingWork);
    finalChecks.checkSettled();
    sim.assertNoPromiseIsBroken();
  }

  /** Runs all functions, at growing intervals, until no work is left. */
  private void waitUntil(Supplier<Optional<String>> left) {
    long faultsOffSince = sim.now();
    long wait = 10 * SECOND;
    // An ordering group at a failing receiver takes a round for each attempt, one after another.
    int lastProgress = 0;
    for (int round = 0; round == 0 || left.get().isPresent(); round++) {
      long atStart = progress();
      if (round - lastProgress == MAX_ROUNDS || round == 10 * MAX_ROUNDS) {
        sim.check(false, "nothing stays pending", left.get().orElseThrow());
      }
      sim.assertNoPromiseIsBroken();
      sim.pass(wait);
      wait = Math.min(3 * wait, HOUR);
      operators.repair();
      sweep();
      // A rate limit lets a few deliveries through each second, so time passes slowly while there
      // is progress.
      for (long before = -1; before != progress(); sim.pass(2 * SECOND)) {
        before = progress();
        emptyQueues();
      }
      lastProgress = progress() == atStart ? lastProgress : round;
      unfinished()
          .forEach(one -> new OrderingChecks(sim, model).checkGroupAdvances(one, faultsOffSince));
    }
  }

  private void emptyQueues() {
    for (int batches = 0;
        streams.relayOutbox() || streams.fanOut() || queues.poll() || pullers.pullAll();
        batches++) {
      sim.check(batches < 1000, "messages per delivery stay bounded", "the queues never empty");
      sim.assertNoPromiseIsBroken();
    }
  }

  /** The count has a ceiling, so that endless probes do not count as progress. */
  private long progress() {
    return model.deliveries.values().stream()
        .mapToLong(
            one ->
                one.isUnfinished()
                    ? Math.min(one.row.texts("tries").size(), Model.MAX_ATTEMPTS)
                    : Model.MAX_ATTEMPTS + 1)
        .sum();
  }

  /**
   * Returns any remaining work. It ignores the backlogs of paused or suspended endpoints, and
   * deliveries that are blocked behind those or behind a failed one.
   */
  private Optional<String> remainingWork() {
    Set<String> pausedOrSuspended =
        rowHistory
            .rows("CONTROL")
            .filter(row -> !row.text("hold").isEmpty())
            .map(row -> "ep_" + row.text("id"))
            .collect(Collectors.toSet());
    return Stream.of(
            unfinished()
                .filter(
                    one ->
                        !one.row.text("is").equals("held")
                            || !pausedOrSuspended.contains(one.endpoint))
                .filter(one -> !new OrderingChecks(sim, model).isRightlyBlocked(one))
                .map(Object::toString),
            rowHistory
                .rows("CONTROL")
                .filter(
                    row ->
                        !row.text("task").isEmpty()
                            && !row.text("id").startsWith("drain_")
                            && !row.text("id").startsWith("expire_")
                            && row.values().containsKey("checkpoint"))
                .map(row -> row.text("task")),
            rowHistory
                .rows("CONTROL")
                .filter(row -> row.text("sk").equals("retention") && row.number("dueAt") > 0)
                .map(row -> "a change of the retention"),
            model.manifested.stream().filter(model::isUnlisted),
            Stream.of("a repair")
                .filter(unused -> !model.outages.isEmpty() || !sweeperQueues.isEmpty()),
            Stream.of("the ingest queue").filter(unused -> queues.isIngesting()))
        .flatMap(some -> some)
        .findFirst();
  }

  private Stream<KnownDelivery> unfinished() {
    return model.deliveries.values().stream().filter(KnownDelivery::isUnfinished);
  }

  private void sweep() {
    sweeperQueues.catchUp();
    lambda.invoke(
        Lambda.Kind.SWEEPER,
        (handlers, invocation) -> handlers.sweeper().handleRequest(Map.of(), invocation));
  }

  private void addStep(int weight, Runnable step) {
    steps.addAll(Collections.nCopies(weight, step));
  }
}

package postrider.simulation;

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
 * One seed's story: storms of work and faults, each followed by a calm in which all must come
 * right.
 */
final class Simulation {
  private static final int MAX_ROUNDS = 40;

  final Fate fate;
  final Lambda lambda;
  final Ledger ledger;
  final Watch watch;
  final Quarantine quarantine;
  final QueuePollers queues;
  final Accounts accounts;

  private final Rollouts rollouts;
  private final Model model = new Model();
  private final StreamPollers streams;
  private final Receivers receivers;
  private final Publishers publishers;
  private final Owners owners;
  private final Operators operators;
  private final Pullers pullers;
  private final Verdict verdict;

  /** What can happen next, each as often as it is listed. */
  private final List<Runnable> steps = new ArrayList<>();

  Simulation(World world, Fate fate, Targets targets) {
    Rig rig = world.rig;
    this.fate = fate;
    rollouts = new Rollouts(fate, world);
    lambda = new Lambda(fate, rollouts);
    watch = new Watch(fate, lambda, model);
    ledger = new Ledger(rig, fate, watch);
    quarantine = new Quarantine(rig, fate);
    queues = new QueuePollers(rig, fate, lambda, quarantine);
    streams = new StreamPollers(world, fate, lambda, quarantine, model);
    receivers = new Receivers(fate, lambda, model);
    targets.plain().does(receivers);
    targets.forClients().does(receivers);
    accounts = new Accounts(fate, lambda, model, receivers);
    var api = new Client(world.adminKey, fate, lambda);
    publishers = new Publishers(rig, fate, api, queues, model);
    owners = new Owners(fate, api, model, targets);
    operators = new Operators(fate, api, model);
    pullers = new Pullers(fate, api, model, receivers);
    verdict = new Verdict(rig, fate, model, ledger);
    often(30, queues::poll);
    often(10, streams::fanOut);
    often(8, publishers::publish);
    often(8, owners::act);
    often(5, operators::act);
    often(3, new Erasers(fate, api, model)::act);
    often(4, pullers::act);
    often(3, this::sweep);
    often(3, rollouts::act);
    often(2, streams::relayOutbox);
    often(1, streams::scanOutbox);
    often(8, () -> fate.pass(fate.between(0, 4 * Fate.SECOND)));
  }

  /**
   * Any four seeds in a row hold a backlog, many disabled endpoints, and enough days for rows to
   * expire.
   */
  void run(long seed) {
    owners.signUp("tenant-a");
    owners.signUp("tenant-b");
    model.projects.forEach(ledger::backdate);
    if (seed % 2 == 1) {
      owners.retireSome("tenant-a");
    }
    storm(200);
    if (seed % 2 == 0) {
      backlog();
    }
    storm(200);
    if (seed % 4 == 1) {
      dayWithoutFanOut();
    }
    if (seed % 4 == 3) {
      deadOrderedEndpoint();
    }
    // Days go by, so that holds run out and rows expire.
    for (long days = seed % 4 == 3 ? 6 : 0; days > 0; days--) {
      settle();
      ledger.expire();
      publishers.forget();
      fate.pass(fate.between(16, 23) * Fate.HOUR);
      storm(60);
    }
    fate.calm = true;
    receivers.fix();
    owners.endPauses();
    settle();
    waitUntil(
        () -> {
          operators.skipFailures();
          return unfinished()
              .map(Object::toString)
              .findFirst()
              .or(this::work)
              .or(verdict::payloadLeft);
        });
    verdict.checkSettled();
    verdict.checkTables();
    fate.stopIfBroken();
  }

  /** What others do while a function is frozen. */
  void meanwhile() {
    for (long left = fate.between(1, 8); left > 0; left--) {
      fate.oneOf(steps).run();
    }
  }

  /** Gives other senders the chance to take a frozen one's delivery. */
  void takeOver() {
    sweep();
    queues.poll();
    meanwhile();
  }

  private void storm(int length) {
    fate.calm = false;
    receivers.changeHealth();
    for (int i = 0; i < length; i++) {
      if (fate.chance(0.04)) {
        fate.pass(fate.between(0, fate.oneOf(List.of(1, 1, 6, 25)) * Fate.MINUTE));
      }
      fate.oneOf(steps).run();
      fate.stopIfBroken();
    }
  }

  /** No sender gets to its queue, while the sweeper goes on with no fault to slow it. */
  private void backlog() {
    fate.note("backlog");
    fate.calm = true;
    publishers.publish();
    streams.fanOut();
    for (int i = 0; i < 16; i++) {
      fate.pass(Fate.MINUTE);
      sweep();
      for (String id : model.manifested) {
        fate.check(!model.isUnlisted(id), "a delivery shows in the lists behind a backlog", id);
      }
    }
  }

  /** Its failed deliveries expire one after another, and the rest wait too long. */
  private void deadOrderedEndpoint() {
    settle();
    String project = fate.anyOf(model.liveProjects()).orElseThrow();
    receivers.kill(owners.createOrdered(project));
    fate.pass(2 * Fate.MINUTE);
    publishers.publishSeries(project, 8);
  }

  private void dayWithoutFanOut() {
    settle();
    fate.note("a day without fan-out");
    for (int i = 0; i < 5; i++) {
      publishers.publish();
    }
    streams.loseEvents();
    fate.pass(25 * Fate.HOUR);
  }

  private void settle() {
    fate.calm = true;
    fate.note("calm");
    rollouts.finish();
    owners.clearUp();
    // The first goes on from where a storm has stopped one.
    streams.scanOutbox();
    streams.scanOutbox();
    waitUntil(this::work);
    verdict.checkSettled();
    fate.stopIfBroken();
  }

  /** Lets all functions run, at ever longer intervals, until nothing is left. */
  private void waitUntil(Supplier<Optional<String>> left) {
    long calmSince = fate.now();
    long wait = 10 * Fate.SECOND;
    for (int round = 0; round == 0 || left.get().isPresent(); round++) {
      if (round == MAX_ROUNDS) {
        fate.check(false, "nothing stays pending", left.get().orElseThrow());
      }
      fate.stopIfBroken();
      fate.pass(wait);
      wait = Math.min(3 * wait, Fate.HOUR);
      operators.repair();
      sweep();
      // A rate limit lets a few through each second, so time goes slowly while that gets anywhere.
      for (long before = -1; before != progress(); fate.pass(2 * Fate.SECOND)) {
        before = progress();
        emptyQueues();
      }
      unfinished().forEach(one -> new OrderingChecks(fate, model).checkFlow(one, calmSince));
    }
  }

  private void emptyQueues() {
    for (int batches = 0;
        streams.relayOutbox() || streams.fanOut() || queues.poll() || pullers.pullAll();
        batches++) {
      fate.check(batches < 1000, "messages per delivery stay bounded", "the queues never empty");
      fate.stopIfBroken();
    }
  }

  /** Has a ceiling, so that endless probes do not count. */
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
   * Anything that is yet to be done, but for the deliveries of endpoints under a hold, and those
   * that wait for such a one or a failed one.
   */
  private Optional<String> work() {
    Set<String> held =
        ledger
            .rows("CONTROL")
            .filter(row -> !row.text("hold").isEmpty())
            .map(row -> "ep_" + row.text("id"))
            .collect(Collectors.toSet());
    return Stream.of(
            unfinished()
                .filter(one -> !one.row.text("is").equals("held") || !held.contains(one.endpoint))
                .filter(one -> !new OrderingChecks(fate, model).isHeldUp(one))
                .map(Object::toString),
            ledger
                .rows("CONTROL")
                .filter(
                    row ->
                        !row.text("task").isEmpty()
                            && !row.text("id").startsWith("drain_")
                            && !row.text("id").startsWith("expire_")
                            && row.values().containsKey("checkpoint"))
                .map(row -> row.text("task")),
            ledger
                .rows("CONTROL")
                .filter(row -> row.text("sk").equals("retention") && row.number("dueAt") > 0)
                .map(row -> "a change of the retention"),
            model.manifested.stream().filter(model::isUnlisted),
            Stream.of("a repair")
                .filter(unused -> !model.outages.isEmpty() || !quarantine.isEmpty()),
            Stream.of("the ingest queue").filter(unused -> queues.isIngesting()))
        .flatMap(some -> some)
        .findFirst();
  }

  private Stream<KnownDelivery> unfinished() {
    return model.deliveries.values().stream().filter(KnownDelivery::isUnfinished);
  }

  private void sweep() {
    quarantine.catchUp();
    lambda.invoke(
        Lambda.Kind.SWEEPER,
        (handlers, invocation) -> handlers.sweeper().handleRequest(Map.of(), invocation));
  }

  private void often(int times, Runnable step) {
    steps.addAll(Collections.nCopies(times, step));
  }
}

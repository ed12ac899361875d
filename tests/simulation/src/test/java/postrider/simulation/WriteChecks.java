package postrider.simulation;

import static postrider.simulation.SimulationContext.HOUR;
import static postrider.simulation.SimulationContext.SECOND;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Checks each write and each message as it happens. */
final class WriteChecks implements RowHistory.Listener {
  private static final Pattern DELIVERY_ID = Pattern.compile("dlv_[0-9a-f]+");
  private static final long LOST_AFTER = 30 * SECOND;
  private static final int NO_STATUS = -1;

  private final SimulationContext sim;
  private final Lambda lambda;
  private final Model model;

  WriteChecks(SimulationContext sim, Lambda lambda, Model model) {
    this.sim = sim;
    this.lambda = lambda;
    this.model = model;
  }

  @Override
  public void written(String table, Item before, Item after) {
    Item row = after.exists() ? after : before;
    if (table.equals("EVENTS")) {
      event(before, after);
    } else if (table.equals("DELIVERIES") && !row.text("evt").isEmpty()) {
      String id = "dlv_" + row.text("sk");
      KnownDelivery delivery = before.exists() ? model.deliveries.get(id) : created(id, row);
      delivery.row = after;
      if (!after.text("job").equals(before.text("job")) && after.exists()) {
        String job = "job_" + after.text("job").replace("+", "");
        model.workOfJobs.merge(job, 1L, Long::sum);
        if (model.jobs.containsKey(job)) {
          model.jobs.get(job).worked(delivery, lambda.current());
        }
      }
      sim.log(
          delivery
              + " is "
              + after.text("is")
              + (after.number("lease") > sim.now() ? ", leased" : ""));
      if (after.exists()) {
        changed(delivery, before, after);
      } else {
        sim.check(
            !model.isLive(delivery.event.project)
                || (before.number("exp") > 0 && before.number("exp") <= sim.now()),
            "a delivery lasts until it has expired",
            delivery);
      }
    } else if (after.values().containsKey("q")) {
      manifest(after);
    } else if (before.values().containsKey("body")
        && !after.exists()
        && model.byKey.get(before.text("sk").substring(0, 33)).isErased()) {
      sim.reached.add(RarePath.REPLY_ERASED);
    } else if (table.equals("CONTROL")) {
      RarePath.shownBy(after).ifPresent(sim.reached::add);
      if (row.text("sk").startsWith("job#") && model.jobs.containsKey(row.text("id"))) {
        model.jobs.get(row.text("id")).written(before, after);
      }
      if (!before.text("failing").equals(after.text("failing"))
          && after.exists()
          && after.number("deletedAt") == 0) {
        sim.reached.add(RarePath.HEALTH_CHANGE);
        model.endpoints.get(after.text("name")).healthChanges++;
      }
      // These keys hold a time, and a seed's runs start on different days.
      sim.log(
          row.text("pk")
              + " "
              + row.text("sk")
                  .replaceAll(
                      "(#options|roll|spread|scrub|expire|erasure)[#_].*|^[0-9a-f]{11}#.*", "$1")
              + (after.exists() ? " " + after.text("hold") : " deleted"));
    }
  }

  /**
   * The sweeper's intervals double up to about eight hours, so the number of its messages grows
   * logarithmically.
   */
  void queued(String body) {
    Matcher id = DELIVERY_ID.matcher(body);
    if (!id.find()) {
      return;
    }
    sim.check(
        model.deliveries.containsKey(id.group()) || model.manifested.contains(id.group()),
        "nothing is queued without a record",
        body);
    if (lambda.current().kind == Lambda.Kind.SWEEPER) {
      KnownDelivery delivery = model.deliveries.get(id.group());
      double waited = (double) (sim.now() - delivery.waitingSince);
      delivery.sweeperMessages++;
      sim.check(
          delivery.sweeperMessages
              <= 3 + Math.log1p(waited / LOST_AFTER) / Math.log(2) + waited / (8 * HOUR),
          "messages per delivery stay bounded",
          delivery);
    }
  }

  /** Each line has a project's digest, an event's key, and its endpoints. */
  private void manifest(Item row) {
    String text = row.unzipped("q");
    sim.log("a manifest of " + text.lines().count());
    sim.check(
        model.projects.stream().noneMatch(text::contains), "a manifest names no project", text);
    for (String line : text.split("\n", -1)) {
      String[] parts = line.split(" ", -1);
      Stream.of(parts)
          .skip(2)
          .forEach(endpoint -> model.manifested.add("dlv_" + parts[1] + endpoint));
    }
  }

  private void event(Item before, Item after) {
    if (!before.exists()) {
      var event = new KnownEvent(after, new Span(lambda.current().start, sim.now()), model);
      sim.log(event + " is stored: " + event.type);
      model.byKey.put(after.text("pos"), event);
      Model.Publication sent = event.publication;
      sim.check(
          event.isServiceEvent()
              || (sent != null
                  && sent.type().equals(event.type)
                  && (sent.data().equals(event.data) || !after.text("erasedBy").isEmpty())
                  && (sent.occurredAt() == null
                      ? event.sent.contains(event.occurredAt)
                      : sent.occurredAt() == event.occurredAt)),
          "an event is stored as it was published",
          event);
      sim.check(
          model.stored.put(event.toString(), event) == null || !model.isLive(event.project),
          "an event is stored once",
          event);
      if (!after.text("erasedBy").isEmpty()) {
        erased(event, after);
      }
    } else if (before.text("erasedBy").equals("arrival") && after.exists()) {
      model.workOfJobs.merge(
          "job_" + after.text("erasedBy").replaceFirst("\\..*", ""), 1L, Long::sum);
    } else if (!after.text("erasedBy").equals(before.text("erasedBy")) && after.exists()) {
      erased(model.stored.get(after.text("pk")), after);
    } else if (after.exists()) {
      sim.check(
          Stream.of("pos", "head", "data")
              .allMatch(name -> before.text(name).equals(after.text(name))),
          "an event is stored once",
          before.text("pk"));
    } else {
      KnownEvent event = model.stored.get(before.text("pk"));
      event.deleted = true;
      sim.check(
          !model.isLive(event.project)
              || event.deliveries.stream()
                  .noneMatch(one -> one.isUnfinished() || one.row.number("exp") > sim.now()),
          "an event outlives its deliveries",
          event);
    }
  }

  private void erased(KnownEvent event, Item row) {
    sim.log(event + " is erased");
    if (row.text("erasedBy").startsWith("retention")) {
      expired(event);
    } else {
      sim.check(
          model.mayBeErased(event) && (!event.isErased() || event.expired),
          "an event is erased once, and only on request",
          event);
      event.expired = false;
    }
    sim.check(
        row.text("data").isEmpty() && !row.text("head").contains("person"),
        "nothing is left of an erased event",
        event);
    event.erasedAt = Math.min(event.erasedAt, sim.now());
    model.workOfJobs.merge("job_" + row.text("erasedBy").replaceFirst("\\..*", ""), 1L, Long::sum);
  }

  private void expired(KnownEvent event) {
    sim.reached.add(RarePath.PAYLOAD_EXPIRED);
    sim.check(
        event.isSvixMessage
            && (!event.isErased() || event.expired)
            && sim.now() >= event.accepted.start() + HOUR,
        "a payload lasts for its retention",
        event);
    // A person can ask for one more attempt while the job runs.
    long start = lambda.current().start;
    sim.check(
        event.isErased()
            || !model.isLive(event.project)
            || (event.deliveries.stream()
                    .noneMatch(
                        one ->
                            one.isUnfinished()
                                && one.timesFailed == 0
                                && one.creation.end() < start)
                && model
                    .liveEndpoints()
                    .filter(one -> one.project.equals(event.project) && one.mustGet(event))
                    .filter(one -> !one.mayHaveLostItsFilterFor(event, sim.now()))
                    .allMatch(one -> event.deliveriesTo(one.id, false).findAny().isPresent())),
        "a payload lasts until its deliveries have finished",
        event);
    event.expired = true;
  }

  private KnownDelivery created(String id, Item row) {
    KnownEvent event = model.stored.get(row.text("pk").split("#", -1)[0] + "#" + row.text("evt"));
    Lambda.Run run = lambda.current();
    var delivery = new KnownDelivery(id, event, run.kind, new Span(run.start, sim.now()));
    sim.check(
        !model.isLive(event.project)
            || (!model.deliveries.containsKey(id)
                && (delivery.sentAgain
                    || event.deliveriesTo(delivery.endpoint, false).findAny().isEmpty())),
        "a delivery is created once, under one id",
        delivery);
    event.deliveries.add(delivery);
    model.deliveries.put(id, delivery);
    return delivery;
  }

  private void changed(KnownDelivery delivery, Item before, Item after) {
    Lambda.Run run = lambda.current();
    sim.check(
        !delivery.isUnfinished()
            || !after.text("st").isEmpty()
            || (!before.exists() && model.manifested.contains(delivery.id)),
        "only a first claim is hidden from the sweeper",
        delivery);
    if (run.kind == Lambda.Kind.SWEEPER && before.text("st").isEmpty()) {
      sim.reached.add(
          before.exists() ? RarePath.CLAIM_LISTED_BY_RECONCILER : RarePath.ROW_MADE_BY_RECONCILER);
      sim.check(
          !before.exists() || before.number("rev") == after.number("rev"),
          "the reconciler makes no sender lose its outcome",
          delivery);
      delivery.waitingSince = after.number("next");
    }
    sim.check(
        !before.text("is").equals("delivered"),
        "no lease or other write follows a recorded success",
        delivery);
    sim.check(!before.text("why").equals("skipped"), "a skipped delivery stays so", delivery);
    if (after.number("lease") != 0 && after.number("lease") != before.number("lease")) {
      sim.check(
          before.number("lease") <= sim.now(), "one sender holds the lease at a time", delivery);
      sim.check(before.number("next") <= sim.now(), "no attempt is early", delivery);
      delivery.leaseHolder = run;
      delivery.answered = 0;
      run.leaseUntil = after.number("lease");
    }
    List<String> tries = after.texts("tries");
    int answered = 0;
    if (after.number("pulled") != 0 && after.number("pulled") != before.number("pulled")) {
      sim.reached.add(RarePath.PULLED);
      sim.check(
          before.text("is").equals("held"),
          "a delivery is not pulled again within its lease",
          delivery);
      new OrderingChecks(sim, model).checkIsHead(delivery);
    }
    if (!after.text("blocked").isEmpty()) {
      sim.reached.add(RarePath.BLOCKED);
    }
    if (!tries.equals(before.texts("tries"))
        && model.endpointWith(delivery.endpoint).anyMatch(endpoint -> endpoint.pulled)) {
      answered = run.kind == Lambda.Kind.API && delivery.acknowledged ? 204 : 0;
      sim.check(
          answered != 0 || (before.number("pulled") != 0 && before.number("next") <= sim.now()),
          "only a lease that has run out uses up a pull",
          delivery);
    } else if (!tries.equals(before.texts("tries"))) {
      sim.check(
          delivery.leaseHolder == run, "only the lease's holder records an outcome", delivery);
      answered = delivery.answered;
      if (answered == 0 && model.hasRefusedSender(delivery.endpoint, run)) {
        sim.reached.add(RarePath.REFUSED_WITHOUT_STATUS);
        answered = NO_STATUS;
      }
      sim.check(
          !tries.isEmpty()
              && tries.subList(0, tries.size() - 1).equals(before.texts("tries"))
              && tries
                  .get(tries.size() - 1)
                  .matches(
                      "\\d+,\\d+,\\d+,y?,"
                          + (answered == NO_STATUS ? ",(oauth|aws)_error" : answered)
                          + ",.*"),
          "only a receiver's answer uses up an attempt",
          delivery);
      delivery.answered = 0;
    }
    finished(delivery, before, after, answered);
    if (run.kind != Lambda.Kind.SWEEPER) {
      delivery.sweeperMessages = 0;
      delivery.waitingSince = sim.now();
    }
  }

  private void finished(KnownDelivery delivery, Item before, Item after, int answered) {
    String status = after.text("is");
    sim.check(
        status.equals("delivered") == (answered / 100 == 2),
        "delivered means that the receiver said so",
        delivery);
    if (status.equals("delivered")) {
      delivery.deliveredAt = sim.now();
    }
    delivery.failedInGroup =
        !after.text("place").isEmpty()
            && delivery.hasFailed()
            && !delivery.isSkipped()
            && !delivery.isAborted();
    if (delivery.isSkipped() && lambda.current().kind == Lambda.Kind.SENDER) {
      sim.reached.add(RarePath.SKIPPED_FOR_ITS_AGE);
      delivery.expectedFailureEvents++;
      sim.check(
          !before.text("blocked").isEmpty()
              && before.number("at") + 2 * lambda.current().version.retention() < sim.now(),
          "a delivery is skipped automatically only once it has been blocked for twice the retention",
          delivery);
    } else if (delivery.isSkipped()) {
      sim.reached.add(RarePath.SKIPPED);
      sim.check(
          delivery.mayBeSkipped && before.number("lease") <= sim.now(),
          "a delivery is skipped only on request, and not under a lease",
          delivery);
    } else if (KnownDelivery.isFailure(after) && !KnownDelivery.isFailure(before)) {
      delivery.timesFailed++;
      boolean deleted = after.text("why").equals("endpoint_deleted");
      delivery.expectedFailureEvents += deleted ? 0 : 1;
      if (delivery.isAborted()) {
        sim.reached.add(deleted ? RarePath.ABORTED_BY_DELETION : RarePath.ABORTED_BY_ERASURE);
        sim.check(
            (before.number("lease") <= sim.now() || delivery.leaseHolder == lambda.current())
                && (deleted
                    ? model.endpointWith(delivery.endpoint).anyMatch(KnownEndpoint::mayBeDeleted)
                    : delivery.event.isErased() || model.mayBeErased(delivery.event)),
            "a delivery is aborted only by a deletion or an erasure, and not under another's lease",
            delivery);
        return;
      }
      sim.check(
          status.equals("givenUp")
              ? before.text("is").equals("held")
                  && before.number("next") + lambda.current().version.retention() < sim.now()
              : answered != 0 && after.texts("tries").size() >= lambda.current().version.attempts(),
          "a delivery fails only after all its attempts, or after a whole retention in a backlog",
          delivery);
    }
  }
}

package postrider.simulation;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Checks each write and each message as it happens. */
final class Watch implements Ledger.Reader {
  private static final Pattern DELIVERY_ID = Pattern.compile("dlv_[0-9a-f]+");
  private static final long LOST_AFTER = 30 * Fate.SECOND;
  private static final int NO_STATUS = -1;

  private final Fate fate;
  private final Lambda lambda;
  private final Model model;

  Watch(Fate fate, Lambda lambda, Model model) {
    this.fate = fate;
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
      fate.note(
          delivery
              + " is "
              + after.text("is")
              + (after.number("lease") > fate.now() ? ", leased" : ""));
      if (after.exists()) {
        changed(delivery, before, after);
      } else {
        fate.check(
            !model.isLive(delivery.event.project)
                || (before.number("exp") > 0 && before.number("exp") <= fate.now()),
            "a delivery lasts until it has expired",
            delivery);
      }
    } else if (after.values().containsKey("q")) {
      manifest(after);
    } else if (before.values().containsKey("body")
        && !after.exists()
        && model.byKey.get(before.text("sk").substring(0, 33)).isErased()) {
      fate.reached.add(Feature.REPLY_ERASED);
    } else if (table.equals("CONTROL")) {
      Feature.shownBy(after).ifPresent(fate.reached::add);
      if (row.text("sk").startsWith("job#") && model.jobs.containsKey(row.text("id"))) {
        model.jobs.get(row.text("id")).written(before, after);
      }
      if (!before.text("failing").equals(after.text("failing"))
          && after.exists()
          && after.number("deletedAt") == 0) {
        fate.reached.add(Feature.HEALTH);
        model.endpoints.get(after.text("name")).turns++;
      }
      // These keys hold a time, and a seed's runs start on different days.
      fate.note(
          row.text("pk")
              + " "
              + row.text("sk")
                  .replaceAll(
                      "(#options|roll|spread|scrub|expire|erasure)[#_].*|^[0-9a-f]{11}#.*", "$1")
              + (after.exists() ? " " + after.text("hold") : " deleted"));
    }
  }

  /**
   * The sweeper's intervals double up to about eight hours, so its messages grow as a logarithm.
   */
  void queued(String body) {
    Matcher id = DELIVERY_ID.matcher(body);
    if (!id.find()) {
      return;
    }
    fate.check(
        model.deliveries.containsKey(id.group()) || model.manifested.contains(id.group()),
        "nothing is queued without a record",
        body);
    if (lambda.current().kind == Lambda.Kind.SWEEPER) {
      KnownDelivery delivery = model.deliveries.get(id.group());
      double waited = (double) (fate.now() - delivery.waitingSince);
      delivery.reminders++;
      fate.check(
          delivery.reminders
              <= 3 + Math.log1p(waited / LOST_AFTER) / Math.log(2) + waited / (8 * Fate.HOUR),
          "messages per delivery stay bounded",
          delivery);
    }
  }

  /** Each line has a project's digest, an event's key, and its endpoints. */
  private void manifest(Item row) {
    String text = row.unzipped("q");
    fate.note("a manifest of " + text.lines().count());
    fate.check(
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
      var event = new KnownEvent(after, new Span(lambda.current().start, fate.now()), model);
      fate.note(event + " is stored: " + event.type);
      model.byKey.put(after.text("pos"), event);
      Model.Publication sent = event.publication;
      fate.check(
          event.isService()
              || (sent != null
                  && sent.type().equals(event.type)
                  && (sent.data().equals(event.data) || !after.text("erasedBy").isEmpty())
                  && (sent.occurredAt() == null
                      ? event.sent.contains(event.occurredAt)
                      : sent.occurredAt() == event.occurredAt)),
          "an event is stored as it was published",
          event);
      fate.check(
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
      fate.check(
          Stream.of("pos", "head", "data")
              .allMatch(name -> before.text(name).equals(after.text(name))),
          "an event is stored once",
          before.text("pk"));
    } else {
      KnownEvent event = model.stored.get(before.text("pk"));
      event.deleted = true;
      fate.check(
          !model.isLive(event.project)
              || event.deliveries.stream()
                  .noneMatch(one -> one.isUnfinished() || one.row.number("exp") > fate.now()),
          "an event outlives its deliveries",
          event);
    }
  }

  private void erased(KnownEvent event, Item row) {
    fate.note(event + " is erased");
    if (row.text("erasedBy").startsWith("retention")) {
      expired(event);
    } else {
      fate.check(
          model.mayBeErased(event) && (!event.isErased() || event.expired),
          "an event is erased once, and only on request",
          event);
      event.expired = false;
    }
    fate.check(
        row.text("data").isEmpty() && !row.text("head").contains("person"),
        "nothing is left of an erased event",
        event);
    event.erasedAt = Math.min(event.erasedAt, fate.now());
    model.workOfJobs.merge("job_" + row.text("erasedBy").replaceFirst("\\..*", ""), 1L, Long::sum);
  }

  private void expired(KnownEvent event) {
    fate.reached.add(Feature.PAYLOAD_EXPIRED);
    fate.check(
        event.isMessage
            && (!event.isErased() || event.expired)
            && fate.now() >= event.accepted.start() + Fate.HOUR,
        "a payload lasts for its retention",
        event);
    // A person can ask for one more attempt while the job runs.
    long start = lambda.current().start;
    fate.check(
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
                    .allMatch(one -> event.deliveriesTo(one.id, false).findAny().isPresent())),
        "a payload lasts until its deliveries have finished",
        event);
    event.expired = true;
  }

  private KnownDelivery created(String id, Item row) {
    KnownEvent event = model.stored.get(row.text("pk").split("#", -1)[0] + "#" + row.text("evt"));
    Lambda.Run run = lambda.current();
    var delivery = new KnownDelivery(id, event, run.kind, new Span(run.start, fate.now()));
    fate.check(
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
    fate.check(
        !delivery.isUnfinished()
            || !after.text("st").isEmpty()
            || (!before.exists() && model.manifested.contains(delivery.id)),
        "only a first claim is out of the sweeper's sight",
        delivery);
    if (run.kind == Lambda.Kind.SWEEPER && before.text("st").isEmpty()) {
      fate.reached.add(
          before.exists() ? Feature.CLAIM_LISTED_BY_RECONCILER : Feature.ROW_MADE_BY_RECONCILER);
      fate.check(
          !before.exists() || before.number("rev") == after.number("rev"),
          "the audit costs no sender its outcome",
          delivery);
      delivery.waitingSince = after.number("next");
    }
    fate.check(
        !before.text("is").equals("delivered"),
        "no lease or other write follows a recorded success",
        delivery);
    fate.check(!before.text("why").equals("skipped"), "a skipped delivery stays so", delivery);
    if (after.number("lease") != 0 && after.number("lease") != before.number("lease")) {
      fate.check(
          before.number("lease") <= fate.now(), "one sender holds the lease at a time", delivery);
      fate.check(before.number("next") <= fate.now(), "no attempt is early", delivery);
      delivery.leaseHolder = run;
      delivery.answered = 0;
      run.leaseUntil = after.number("lease");
    }
    List<String> tries = after.texts("tries");
    int answered = 0;
    if (after.number("pulled") != 0 && after.number("pulled") != before.number("pulled")) {
      fate.reached.add(Feature.PULLED);
      fate.check(
          before.text("is").equals("held"),
          "a delivery is not pulled again within its lease",
          delivery);
      new OrderingChecks(fate, model).checkIsHead(delivery);
    }
    if (!after.text("blocked").isEmpty()) {
      fate.reached.add(Feature.BLOCKED);
    }
    if (!tries.equals(before.texts("tries"))
        && model.endpointWith(delivery.endpoint).anyMatch(endpoint -> endpoint.pulled)) {
      answered = run.kind == Lambda.Kind.API && delivery.acknowledged ? 204 : 0;
      fate.check(
          answered != 0 || (before.number("pulled") != 0 && before.number("next") <= fate.now()),
          "only a lease that has run out uses up a pull",
          delivery);
    } else if (!tries.equals(before.texts("tries"))) {
      fate.check(
          delivery.leaseHolder == run, "only the lease's holder records an outcome", delivery);
      answered = delivery.answered;
      if (answered == 0 && model.hasTurnedAway(delivery.endpoint, run)) {
        fate.reached.add(Feature.TURNED_AWAY);
        answered = NO_STATUS;
      }
      fate.check(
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
      delivery.reminders = 0;
      delivery.waitingSince = fate.now();
    }
  }

  private void finished(KnownDelivery delivery, Item before, Item after, int answered) {
    String status = after.text("is");
    fate.check(
        status.equals("delivered") == (answered / 100 == 2),
        "delivered means that the receiver said so",
        delivery);
    if (status.equals("delivered")) {
      delivery.deliveredAt = fate.now();
    }
    delivery.failedInGroup =
        !after.text("place").isEmpty()
            && delivery.hasFailed()
            && !delivery.isSkipped()
            && !delivery.isAborted();
    if (delivery.isSkipped() && lambda.current().kind == Lambda.Kind.SENDER) {
      fate.reached.add(Feature.SKIPPED_FOR_ITS_AGE);
      delivery.timesAnnounced++;
      fate.check(
          !before.text("blocked").isEmpty()
              && before.number("at") + 2 * lambda.current().release.retention() < fate.now(),
          "a delivery is skipped unasked only once it has been blocked for twice the retention",
          delivery);
    } else if (delivery.isSkipped()) {
      fate.reached.add(Feature.SKIPPED);
      fate.check(
          delivery.mayBeSkipped && before.number("lease") <= fate.now(),
          "a delivery is skipped only on request, and not under a lease",
          delivery);
    } else if (KnownDelivery.isFailure(after) && !KnownDelivery.isFailure(before)) {
      delivery.timesFailed++;
      boolean deleted = after.text("why").equals("endpoint_deleted");
      delivery.timesAnnounced += deleted ? 0 : 1;
      if (delivery.isAborted()) {
        fate.reached.add(deleted ? Feature.ABORTED_BY_DELETION : Feature.ABORTED_BY_ERASURE);
        fate.check(
            (before.number("lease") <= fate.now() || delivery.leaseHolder == lambda.current())
                && (deleted
                    ? model.endpointWith(delivery.endpoint).anyMatch(KnownEndpoint::mayBeDeleted)
                    : delivery.event.isErased() || model.mayBeErased(delivery.event)),
            "a delivery is called off only by a deletion or an erasure, and not under another's lease",
            delivery);
        return;
      }
      fate.check(
          status.equals("givenUp")
              ? before.text("is").equals("held")
                  && before.number("next") + lambda.current().release.retention() < fate.now()
              : answered != 0 && after.texts("tries").size() >= lambda.current().release.attempts(),
          "a delivery fails only after all its attempts, or a hold as long as the retention",
          delivery);
    }
  }
}

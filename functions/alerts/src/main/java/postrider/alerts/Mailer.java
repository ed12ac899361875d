package postrider.alerts;

import static java.util.Objects.requireNonNull;

import io.micronaut.context.annotation.Requires;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import postrider.core.endpoint.Endpoint;
import postrider.core.event.EventType;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.core.project.Project;
import postrider.runtime.Faults;
import postrider.runtime.Parallel;
import postrider.runtime.json.Fields;
import postrider.runtime.settings.Settings;
import postrider.store.UnreadableRow;
import postrider.store.endpoint.EndpointLookups;
import postrider.store.endpoint.EndpointStore;
import postrider.store.event.StoredEvent;
import postrider.store.project.MailStore;
import postrider.store.project.ProjectStore;
import software.amazon.awssdk.services.sesv2.SesV2Client;
import software.amazon.awssdk.services.sesv2.model.Message;
import software.amazon.awssdk.services.sesv2.model.SesV2Exception;

/**
 * Tells a project's {@code alertEmail} which of its endpoints are failing, when that has changed. A
 * mail describes the state when it is sent, so a postponed one is still true.
 */
@Singleton
@Requires(condition = AlertClients.HasMail.class)
record Mailer(
    SesV2Client ses,
    ProjectStore projects,
    EndpointStore endpoints,
    EndpointLookups lookups,
    MailStore mailStore,
    Parallel parallel,
    Settings settings)
    implements AlertSink {
  private static final Logger LOG = LoggerFactory.getLogger(Mailer.class);

  @Override
  public void put(StoredEvent alert) {
    EventType type = alert.event().header().type();
    if (type.equals(EventType.ENDPOINT_FAILING) || type.equals(EventType.ENDPOINT_HEALTHY)) {
      EndpointId endpoint =
          EndpointId.parse(Fields.of(alert.envelope().data()).text("endpointId")).orElseThrow();
      subscribed(alert.event().project())
          .ifPresent(project -> mail(project, mailStore.add(project.id(), endpoint)));
    }
  }

  @Override
  public void sendPostponed() {
    var faults = new Faults();
    parallel.each(mailStore.unsent(), unsent -> faults.run(() -> sendPostponed(unsent)));
    faults.rethrow();
  }

  private void sendPostponed(MailStore.Unsent unsent) {
    subscribed(unsent.project())
        .ifPresentOrElse(project -> mail(project, unsent), () -> mailStore.remove(unsent));
  }

  private Optional<Project> subscribed(ProjectId id) {
    return projects.find(id).filter(project -> project.profile().alertEmail() != null);
  }

  /** The mail stays unsent if the project had one within the hour, or has a damaged row. */
  private void mail(Project project, MailStore.Unsent unsent) {
    HealthMail mail;
    try {
      mail = compose(project, unsent.endpoint());
    } catch (UnreadableRow e) {
      // Throwing would delay other projects' alerts.
      LOG.atWarn().setCause(e).addKeyValue("project", project.id()).log("mail postponed");
      return;
    }
    if (mailStore.atMostHourly(
        project, mail.digest(), mail.failing().isEmpty(), () -> send(project, mail))) {
      mailStore.remove(unsent);
    }
  }

  private HealthMail compose(Project project, EndpointId changed) {
    List<Endpoint> failing = lookups.failingIn(project.id(), HealthMail.MAX_NAMED + 1);
    return failing.isEmpty()
        ? endpoints
            .find(project.id(), changed)
            .filter(endpoint -> !endpoint.health().failing())
            .map(endpoint -> HealthMail.working(project, endpoint))
            .orElseGet(() -> HealthMail.noneFailing(project))
        : HealthMail.failing(project, failing);
  }

  private void send(Project project, HealthMail mail) {
    Message message =
        Message.builder()
            .subject(part -> part.data(mail.subject()))
            .body(body -> body.text(part -> part.data(mail.text()).charset("UTF-8")))
            .build();
    try {
      ses.sendEmail(
          send ->
              send.fromEmailAddress(settings.alertEmailFrom().orElseThrow().value())
                  .destination(
                      to -> to.toAddresses(requireNonNull(project.profile().alertEmail()).value()))
                  .content(content -> content.simple(message)));
    } catch (SesV2Exception e) {
      if (e.statusCode() >= 500 || e.isThrottlingException()) {
        throw e;
      }
      // Offering the mail again would delay every other alert. SES's message is not logged, because
      // it can quote the address.
      LOG.atError()
          .addKeyValue("project", project.id())
          .addKeyValue("code", e.awsErrorDetails().errorCode())
          .log("mail refused");
    }
  }
}

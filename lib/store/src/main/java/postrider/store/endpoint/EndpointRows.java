package postrider.store.endpoint;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import postrider.core.ErrorCode;
import postrider.core.Text;
import postrider.core.admission.AdmissionPolicy;
import postrider.core.admission.Breaker;
import postrider.core.destination.Target;
import postrider.core.endpoint.Endpoint;
import postrider.core.endpoint.EndpointWithSecrets;
import postrider.core.endpoint.Health;
import postrider.core.endpoint.Hold;
import postrider.core.endpoint.Labels;
import postrider.core.endpoint.Options;
import postrider.core.endpoint.Pause;
import postrider.core.endpoint.Secrets;
import postrider.core.endpoint.SvixTraits;
import postrider.core.id.EndpointId;
import postrider.core.id.ProjectId;
import postrider.store.secret.Vault;
import postrider.store.table.Column;
import postrider.store.table.ControlTable;
import postrider.store.table.Row;
import postrider.store.table.RowKey;

/** Converts endpoints to rows and back. */
@Singleton
public record EndpointRows(ControlTable table, Vault vault, Clock clock) {
  static final String PREFIX = "endpoint#";

  public RowKey key(ProjectId project, EndpointId id) {
    return table.key(project, PREFIX + id.digits());
  }

  /** Reads the id that ends the sort key, in an endpoint's row or in one that leads to it. */
  static EndpointId idIn(Row row) {
    String key = row.get(Column.SK);
    return new EndpointId(key.substring(key.lastIndexOf('#') + 1));
  }

  static String listOf(ProjectId project) {
    return "endpoints#" + project;
  }

  static String tagOf(Hold hold) {
    return "hold#" + Text.code(hold);
  }

  Row create(ProjectId project, EndpointWithSecrets withSecrets) {
    Endpoint endpoint = withSecrets.endpoint();
    RowKey key = key(project, endpoint.id());
    Row row =
        ControlTable.listed(key, listOf(project), endpoint.id().digits(), endpoint.createdAt());
    return update(seal(row, withSecrets.secrets()), endpoint);
  }

  private Row seal(Row row, Secrets secrets) {
    var sealed = vault.seal(table.keyOf(row), EndpointCodec.json(secrets).toString());
    return hint(row, secrets.hints()).set(ControlTable.SEALED, sealed);
  }

  /** Replaces the endpoint's secrets. */
  Row reseal(StoredEndpoint read, Secrets secrets) {
    if (!secrets.identity().includes(read.secrets().get().identity())) {
      read.row().setTime(ControlTable.CREDENTIALS_SINCE, clock.instant());
    }
    return seal(read.row(), secrets);
  }

  private static Row hint(Row row, Secrets.Hints hints) {
    return row.set(ControlTable.SECRET_PREFIX, hints.secretPrefix())
        .set(ControlTable.STAGED_SECRET_PREFIX, hints.stagedSecretPrefix())
        .setTime(ControlTable.ACTIVATES_AT, hints.activatesAt())
        .set(ControlTable.HEADER_NAMES, hints.headerNames().isEmpty() ? null : hints.headerNames())
        .set(
            ControlTable.IDENTITY_FIELDS,
            hints.identityFields().isEmpty() ? null : hints.identityFields());
  }

  Row update(Row row, AdmissionPolicy next) {
    Instant slowUntil = next.slowUntil();
    return update(row, next.endpoint())
        .setTime(ControlTable.SLOW_UNTIL, slowUntil.equals(Instant.EPOCH) ? null : slowUntil)
        .set(ControlTable.FAILURES, next.streak().map(Breaker.Streak::count).orElse(null))
        .setTime(ControlTable.FAILING_SINCE, next.streak().map(Breaker.Streak::since).orElse(null));
  }

  /** Needs no KMS, so an endpoint can be paused whatever else is broken. */
  private Row update(Row row, Endpoint endpoint) {
    Hold hold = endpoint.hold();
    Health health = endpoint.health();
    if (endpoint.isDeleted()) {
      hint(row, endpoint.hints()).set(ControlTable.SEALED, null).set(ControlTable.LIST, null);
    }
    SvixTraits svix = endpoint.labels().svix();
    String options = EndpointCodec.json(endpoint.options()).toString();
    List<String> pauses = endpoint.pauses().stream().sorted().map(Text::code).toList();
    boolean onlyRequested = Set.of(Pause.REQUESTED).containsAll(endpoint.pauses());
    return row.set(ControlTable.NAME, endpoint.name())
        .set(ControlTable.URL, endpoint.target().address())
        .set(ControlTable.TARGET, EndpointCodec.json(endpoint.target()))
        .setTime(ControlTable.DISABLED_AT, endpoint.disabledAt())
        .set(ControlTable.OPTIONS, endpoint.options().equals(Options.NONE) ? null : options)
        .setTime(ControlTable.DELETED_AT, endpoint.deletedAt())
        .set(ControlTable.ALIAS, endpoint.labels().alias())
        .set(ControlTable.SVIX, svix == null ? null : EndpointCodec.json(svix).toString())
        .set(ControlTable.METADATA, endpoint.labels().metadata().text())
        .set(ControlTable.HEALTH_FAILURES, health.failures() == 0 ? null : health.failures())
        .setTime(ControlTable.HEALTH_FAILURES_SINCE, health.since())
        .setTime(ControlTable.HEALTH_FAILURE_AT, health.since() == null ? null : health.savedAt())
        .set(ControlTable.LAST_ERROR, health.lastError() == null ? null : health.lastError().code())
        .set(ControlTable.FAILING, health.failing() ? "y" : null)
        .set(ControlTable.HOLD, hold == null ? null : Text.code(hold))
        .set(ControlTable.PAUSES, onlyRequested ? null : pauses)
        .set(ControlTable.TAG, hold == null ? null : tagOf(hold))
        .set(ControlTable.TAG_POSITION, hold == null ? null : row.get(ControlTable.POSITION));
  }

  Endpoint read(Row row) {
    return row.decode(this::decode);
  }

  private Endpoint decode(Row row) {
    String address = row.get(ControlTable.URL);
    Hold hold =
        row.find(ControlTable.HOLD).map(text -> Text.choice("hold", text, Hold.class)).orElse(null);
    return new Endpoint(
        new EndpointId(row.get(ControlTable.ID)),
        row.get(ControlTable.NAME),
        row.find(ControlTable.TARGET)
            .map(json -> EndpointCodec.target(address, json))
            .orElse(Target.http(address)),
        row.time(ControlTable.CREATED_AT),
        row.findTime(ControlTable.DISABLED_AT).orElse(null),
        row.findTime(ControlTable.DELETED_AT).orElse(null),
        hold,
        hold == Hold.PAUSED ? pauses(row) : Set.of(),
        options(row),
        new Secrets.Hints(
                row.get(ControlTable.SECRET_PREFIX),
                row.find(ControlTable.STAGED_SECRET_PREFIX).orElse(null),
                row.findTime(ControlTable.ACTIVATES_AT).orElse(null),
                row.find(ControlTable.HEADER_NAMES).orElse(List.of()),
                row.find(ControlTable.IDENTITY_FIELDS).orElse(List.of()))
            .at(clock.instant()),
        new Labels(
            row.find(ControlTable.ALIAS).orElse(null),
            ControlTable.metadataOf(row),
            row.find(ControlTable.SVIX).map(EndpointCodec::traits).orElse(null)),
        new Health(
            row.find(ControlTable.HEALTH_FAILURES).orElse(0L),
            row.findTime(ControlTable.HEALTH_FAILURES_SINCE).orElse(null),
            row.find(ControlTable.LAST_ERROR).map(ErrorCode::of).orElse(null),
            row.findTime(ControlTable.HEALTH_FAILURE_AT).orElse(Instant.EPOCH),
            row.find(ControlTable.FAILING).isPresent()));
  }

  private static Set<Pause> pauses(Row row) {
    List<String> codes = row.find(ControlTable.PAUSES).orElse(List.of(Text.code(Pause.REQUESTED)));
    return Set.copyOf(codes.stream().map(one -> Text.choice("pauses", one, Pause.class)).toList());
  }

  static Options options(Row row) {
    return row.decode(
        own -> own.find(ControlTable.OPTIONS).map(EndpointCodec::options).orElse(Options.NONE));
  }

  /** Returns the endpoint with its project's {@code slowUntil} applied to its admission policy. */
  public StoredEndpoint forSending(Row project, Row row) {
    StoredEndpoint own = stored(row);
    Instant projectSlowUntil = project.findTime(ControlTable.SLOW_UNTIL).orElse(Instant.EPOCH);
    return new StoredEndpoint(
        own.admission().withProjectSlowUntil(projectSlowUntil), own.secrets(), row);
  }

  StoredEndpoint stored(Row row) {
    var admission =
        new AdmissionPolicy(
            read(row),
            row.findTime(ControlTable.SLOW_UNTIL).orElse(Instant.EPOCH),
            row.find(ControlTable.FAILURES)
                .map(count -> new Breaker.Streak(count, row.time(ControlTable.FAILING_SINCE))));
    return new StoredEndpoint(admission, () -> row.decode(this::secrets), row);
  }

  private Secrets secrets(Row row) {
    String json = vault.open(table.keyOf(row), row.get(ControlTable.SEALED));
    Instant activatesAt = row.findTime(ControlTable.ACTIVATES_AT).orElse(null);
    return EndpointCodec.secrets(json, activatesAt).at(clock.instant());
  }
}

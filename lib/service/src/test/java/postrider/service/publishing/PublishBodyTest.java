package postrider.service.publishing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import postrider.core.Refusal;
import postrider.core.event.Envelope;
import postrider.core.id.EventId;
import postrider.runtime.json.Fields;

class PublishBodyTest {
  private static final Instant NOW = Instant.parse("2026-09-26T12:00:00Z");

  @Test
  void theEnvelopeHasItsKeysInOrderAndTheDefaults() {
    assertThat(read("'data':{ 'a':1.0 }, 'type':'t'").json())
        .isEqualTo(
            "{'id':'e','type':'t','version':1,'occurredAt':'2026-09-26T12:00:00.000Z','resource':null,'data':{ 'a':1.0 }}"
                .replace('\'', '"'));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "'id':'..'|'id'",
        "'id':1|'id'",
        "'version':0|'version'",
        "'version':1.5|'version'",
        "'version':'1'|'version'",
        "'occurredAt':'2026-09-26T12:05:00.001Z'|future",
        "'resource':{'type':'a'}|'resource.id'",
        "'resource':{'type':'','id':'a'}|'resource.type'",
        "'resource':{'id':'a','id':'a'}|repeated",
        "'Type':'t'|'Type'"
      })
  void aBadFieldIsNamed(String field, String cause) {
    assertRefused(Refusal.Kind.INVALID, cause, () -> read("'type':'t','data':{}," + field));
  }

  @Test
  void typeAndDataAreRequiredAndServiceTypesAreReserved() {
    assertRefused(Refusal.Kind.INVALID, "'type'", () -> read("'data':{}"));
    assertRefused(Refusal.Kind.INVALID, "'data'", () -> read("'type':'t','data':[]"));
    assertRefused(
        Refusal.Kind.INVALID, "'type'", () -> read("'type':'webhook_endpoint.x','data':{}"));
  }

  @Test
  void clockSkewBecomesNow() {
    assertThat(
            read("'type':'t','data':{},'occurredAt':'2026-09-26T12:05:00Z'").header().occurredAt())
        .isEqualTo(NOW);
  }

  @Test
  void theLimitCountsTheEnvelopesBytes() {
    String start = "'type':'t','data':{'é':'";
    String filling = "a".repeat(262_144 - read(start + "'}").bytes().length);
    assertThat(read(start + filling + "'}").bytes()).hasSize(262_144);
    assertRefused(Refusal.Kind.TOO_LARGE, "262145", () -> read(start + filling + "a'}"));
  }

  @Test
  void aRepeatMayDifferInItsTimeAlone() {
    Envelope first = read("'type':'t','data':{}");
    assertThat(first.repeats(read("'type':'t','data':{},'occurredAt':'2020-01-01T00:00:00Z'")))
        .isTrue();
    assertThat(
            List.of(
                "'type':'u','data':{}",
                "'type':'t','data':{ }",
                "'type':'t','data':{},'version':2",
                "'type':'t','data':{},'resource':{'type':'a','id':'b'}"))
        .noneMatch(other -> first.repeats(read(other)));
  }

  private static Envelope read(String fields) {
    return PublishBody.read(
            Fields.of("{" + fields.replace('\'', '"') + "}"), () -> new EventId("e"), NOW, NOW)
        .envelope();
  }

  private static void assertRefused(Refusal.Kind kind, String cause, Runnable call) {
    Refusal refusal = catchThrowableOfType(Refusal.class, call::run);
    assertThat(refusal.kind()).isEqualTo(kind);
    assertThat(refusal.detail()).contains(cause).hasSizeLessThan(600);
  }
}

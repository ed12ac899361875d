package postrider.core.signing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonFactory;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import postrider.core.id.EventId;

class SchemeTest {
  @ParameterizedTest
  @CsvSource({
    "TIMESTAMPED, timestamped, Acme-Signature",
    "STANDARD, standard, webhook-signature",
    "SVIX, standard, svix-signature",
    "HEX, hex, X-Webhook-Signature"
  })
  void signaturesMatchTheWorkedExamples(Scheme scheme, String section, String header)
      throws IOException {
    for (String example : List.of("/0/", "/1/")) {
      SigningSecret secret = scheme.imported(value(example + section + "/secret"));
      Instant time = Instant.ofEpochSecond(Long.parseLong(value(example + "timestamp")));

      assertThat(
              scheme
                  .signer()
                  .sign(
                      List.of(secret),
                      "Acme",
                      new EventId(value(example + "eventId")),
                      time,
                      value(example + "body").getBytes(UTF_8)))
          .containsEntry(header, value(example + section + "/signature"));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aNewSecretCouldBeImportedAndDoesNotPrint(Scheme scheme) {
    SigningSecret secret = scheme.generate(new Random(1));

    assertThat(scheme.imported(secret.text())).isEqualTo(secret);
    assertThat(secret.prefix()).hasSize(12).startsWith("whsec_");
    assertThat(secret.toString()).doesNotContain(secret.prefix());
  }

  @Test
  void aPrefixIsNeverMoreThanAQuarter() {
    assertThat(Scheme.HEX.imported("0123456789abcdefg").prefix()).isEqualTo("0123");
  }

  @ParameterizedTest
  @CsvSource({
    "TIMESTAMPED, whsec_P7WFDUAwZBpIviGDl2tMAGL6pJfRkdgzxeJ3dL0OBcU=",
    "TIMESTAMPED, whsec_P7WFDUAwZBpIviGDl2tMAGL6pJfRkdgzxeJ3dL0OBcV",
    "TIMESTAMPED, P7WFDUAwZBpIviGDl2tMAGL6pJfRkdgzxeJ3dL0OBcU",
    "STANDARD, whsec_P7WFDUAwZBpIviGDl2tMAGL6pJfRkdgzxeJ3dL0OBcU",
    "SVIX, whsec_c2hvcnQ=",
    "HEX, fifteen-letters",
    "HEX, sixteen-letters-é"
  })
  void aSecretInTheWrongFormatIsRefusedWithoutBeingQuoted(Scheme scheme, String text) {
    assertThatThrownBy(() -> scheme.imported(text))
        .hasMessageContaining("'signingSecret' must be")
        .hasMessageNotContaining(text);
  }

  private String value(String pointer) throws IOException {
    try (var in =
        new JsonFactory().createParser(getClass().getResourceAsStream("/signatures.json"))) {
      while (in.nextToken() != null) {
        if (in.currentToken().isScalarValue()
            && in.getParsingContext().pathAsPointer().toString().equals(pointer)) {
          return in.getText();
        }
      }
    }
    throw new AssertionError("No " + pointer);
  }
}

package postrider.core.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import java.io.IOException;
import java.time.Instant;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SigningSecretTest {
  @ParameterizedTest
  @ValueSource(strings = {"/0", "/1"})
  void signaturesMatchTheWorkedExamples(String example) throws IOException {
    var secret = new SigningSecret(value(example + "/timestamped/secret"));
    Instant time = Instant.ofEpochSecond(Long.parseLong(value(example + "/timestamp")));

    assertThat(secret.sign(time, value(example + "/body").getBytes(UTF_8)))
        .isEqualTo(value(example + "/timestamped/signature"));
  }

  @Test
  void aNewSecretHasItsShapeAndDoesNotPrint() {
    SigningSecret secret = SigningSecret.random(new Random(1));
    assertThat(secret.text()).matches("whsec_[A-Za-z0-9_-]{43}").startsWith(secret.prefix());
    assertThat(secret.toString()).doesNotContain(secret.prefix());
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

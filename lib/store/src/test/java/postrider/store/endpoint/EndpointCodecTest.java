package postrider.store.endpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class EndpointCodecTest {
  @Test
  void secretsWithAFieldOfALaterReleaseAreRefusedAndNotCutShort() {
    String known = "{\"current\":\"s\",\"headers\":{},\"tls\":{\"trustedCa\":\"pem\"}}";

    assertThat(EndpointCodec.secrets(known, null).identity().tls().trustedCa()).isEqualTo("pem");
    assertThatThrownBy(() -> EndpointCodec.secrets(known.replace("trustedCa", "pinnedKey"), null))
        .hasMessageContaining("tls.pinnedKey");
  }
}

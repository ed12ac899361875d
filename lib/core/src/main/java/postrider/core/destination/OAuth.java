package postrider.core.destination;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import postrider.core.Refusal;
import postrider.core.Text;

/** How to fetch an endpoint's token by the client-credentials grant. All values are secret. */
public record OAuth(
    String tokenUrl,
    String clientId,
    String clientSecret,
    @Nullable String scope,
    @Nullable String audience) {
  public static final OAuth NONE = new OAuth("", "", "", null, null);

  public OAuth checked(HttpHosts localHttp) {
    for (var one : fields().entrySet()) {
      String name = "oauth2." + one.getKey();
      if (Text.sized(name, one.getValue(), 2048).matches("\\*+")) {
        throw Refusal.field(name, "has a masked value: give the real one again.");
      }
    }
    try {
      HttpUrl.parse(tokenUrl, localHttp);
    } catch (Refusal refusal) {
      throw refusal.withFieldName("oauth2.tokenUrl");
    }
    return this;
  }

  /** The fields that are set, by their names in the API. */
  public Map<String, String> fields() {
    var all = new LinkedHashMap<String, String>();
    if (!equals(NONE)) {
      all.put("tokenUrl", tokenUrl);
      all.put("clientId", clientId);
      all.put("clientSecret", clientSecret);
      all.compute("scope", (name, none) -> scope);
      all.compute("audience", (name, none) -> audience);
    }
    return all;
  }

  @Override
  public String toString() {
    return "OAuth[hidden]";
  }
}

package postrider.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.ValueNode;
import java.math.BigDecimal;
import java.net.URLDecoder;
import java.util.Optional;
import postrider.core.Refusal;

/** JSON as trees, with every number kept as it was written. */
final class Trees {
  /** Arithmetic on 1e999999999 would take minutes. */
  private static final int MAX_SCALE = 400;

  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .nodeFactory(
              new JsonNodeFactory() {
                @Override
                public ValueNode numberNode(BigDecimal number) {
                  if (Math.abs((long) number.scale()) > MAX_SCALE) {
                    throw new NumberFormatException();
                  }
                  return super.numberNode(number);
                }
              })
          .build();

  private Trees() {}

  /** The text must already be known to be a JSON object. */
  static ObjectNode read(String field, String json) {
    try {
      return (ObjectNode) MAPPER.readTree(json);
    } catch (JsonProcessingException | NumberFormatException e) {
      throw Refusal.field(
          field, "has a number or a name that is too long to check against a schema.");
    }
  }

  static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  /** The JSON Pointer in a reference such as {@code #/a%20b}. Empty for any other reference. */
  static Optional<String> pointerIn(String reference) {
    try {
      return Optional.of(reference)
          .filter(text -> text.equals("#") || text.startsWith("#/"))
          .map(text -> URLDecoder.decode(text.substring(1).replace("+", "%2B"), UTF_8));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** Escapes a name as one segment of a JSON Pointer. */
  static String step(String name) {
    return "/" + name.replace("~", "~0").replace("/", "~1");
  }
}

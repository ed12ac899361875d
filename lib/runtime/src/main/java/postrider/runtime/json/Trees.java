package postrider.runtime.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import postrider.core.json.Node;

/** Parses a text that {@link Fields} has accepted, in time and memory that grow with its length. */
public final class Trees {
  private Trees() {}

  public static Node of(String json) {
    try (JsonParser in = Fields.FACTORY.createParser(json.toCharArray())) {
      in.nextToken();
      return read(in, json);
    } catch (IOException e) {
      // The cause is left out, because it quotes the text.
      throw new IllegalStateException("Stored JSON cannot be read: " + e.getClass());
    }
  }

  private static Node read(JsonParser in, String json) throws IOException {
    JsonToken kind = in.currentToken();
    int start = (int) in.currentTokenLocation().getCharOffset();
    if (kind.isScalarValue()) {
      String text = kind == JsonToken.VALUE_STRING ? in.getText() : null;
      int end =
          text == null ? start + in.getTextLength() : (int) in.currentLocation().getCharOffset();
      return new Node(json, start, end, text, Map.of(), List.of());
    }
    var fields = new LinkedHashMap<String, Node>();
    var items = new ArrayList<Node>();
    while (!in.nextToken().isStructEnd()) {
      if (kind == JsonToken.START_ARRAY) {
        items.add(read(in, json));
      } else {
        String name = in.currentName();
        in.nextToken();
        fields.put(name, read(in, json));
      }
    }
    return new Node(
        json, start, (int) in.currentTokenLocation().getCharOffset() + 1, null, fields, items);
  }
}

package postrider.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import java.io.IOException;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.util.Optional;

/** Reads JSON with Gson, which shares no code with our parser. */
public final class GsonReference {
  private static final Gson GSON = new Gson();

  private GsonReference() {}

  /**
   * Returns empty unless the bytes are UTF-8 and one strict JSON value of at most this many levels.
   */
  public static Optional<JsonElement> read(byte[] json, int levels) {
    try {
      var in =
          new JsonReader(
              new StringReader(UTF_8.newDecoder().decode(ByteBuffer.wrap(json)).toString()));
      in.setStrictness(Strictness.STRICT);
      in.setNestingLimit(levels);
      JsonElement value = GSON.getAdapter(JsonElement.class).read(in);
      return in.peek() == JsonToken.END_DOCUMENT ? Optional.of(value) : Optional.empty();
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** Replaces each byte 1 with 66 opening brackets, and each byte 2 with 66 closing ones. */
  public static byte[] deepened(byte[] input) {
    return new String(input, ISO_8859_1)
        .replace("\1", "[".repeat(66))
        .replace("\2", "]".repeat(66))
        .getBytes(ISO_8859_1);
  }
}

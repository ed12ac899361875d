package postrider.core.project;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.InflaterInputStream;

/**
 * Checks a file against https://www.w3.org/TR/png-3/. ImageIO would need memory for every pixel
 * that a file claims to have, and native libraries that a small runtime lacks.
 */
final class Png {
  private static final byte[] SIGNATURE = HexFormat.of().parseHex("89504e470d0a1a0a");
  private static final int IHDR = 0x49484452;
  private static final int IDAT = 0x49444154;
  private static final int IEND = 0x49454e44;

  /** The size of a chunk's length, type and checksum. */
  private static final int FRAME = 12;

  /** The samples of one pixel, by colour type. */
  private static final Map<Integer, Integer> SAMPLES = Map.of(0, 1, 2, 3, 3, 1, 4, 2, 6, 4);

  private Png() {}

  static boolean begins(byte[] file) {
    return Arrays.mismatch(file, SIGNATURE) == SIGNATURE.length;
  }

  /** Whether every chunk up to the last is there and unchanged, and they hold all the pixels. */
  static boolean isWhole(byte[] file) {
    ByteBuffer bytes = ByteBuffer.wrap(file);
    var pixels = new ByteArrayOutputStream();
    double needed = 0;
    for (int at = SIGNATURE.length; at + FRAME <= file.length; at += FRAME + bytes.getInt(at)) {
      int length = bytes.getInt(at);
      if (length < 0 || length > file.length - at - FRAME) {
        return false;
      }
      int type = bytes.getInt(at + 4);
      int data = at + 8;
      var checksum = new CRC32();
      checksum.update(file, at + 4, 4 + length);
      if ((int) checksum.getValue() != bytes.getInt(data + length)) {
        return false;
      }
      if (type == IHDR && at == SIGNATURE.length && length == 13) {
        needed = minBytes(bytes.slice(data, length));
      } else if (type == IDAT) {
        pixels.write(file, data, length);
      } else if (type == IEND) {
        return needed > 0 && inflatedSize(pixels.toByteArray()) >= needed;
      }
    }
    return false;
  }

  /**
   * The minimum size of the pixel data, with one extra byte per row. Zero if the header is invalid.
   */
  private static double minBytes(ByteBuffer header) {
    double width = header.getInt(0);
    double height = header.getInt(4);
    int bits = header.get(8) * SAMPLES.getOrDefault((int) header.get(9), 0);
    return width > 0 && height > 0 && bits > 0 ? height * (1 + Math.ceil(width * bits / 8)) : 0;
  }

  private static long inflatedSize(byte[] compressed) {
    try (var stream = new InflaterInputStream(new ByteArrayInputStream(compressed))) {
      return stream.transferTo(OutputStream.nullOutputStream());
    } catch (IOException damaged) {
      return 0;
    }
  }
}

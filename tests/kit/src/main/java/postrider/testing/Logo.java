package postrider.testing;

import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import javax.imageio.ImageIO;

/** Pictures for the portal. */
public final class Logo {
  private Logo() {}

  /** A ring of this colour on a transparent background, as a PNG of 32 by 32 pixels. */
  public static byte[] png(int rgb) {
    var image = new BufferedImage(32, 32, BufferedImage.TYPE_INT_ARGB);
    for (int x = 0; x < 32; x++) {
      for (int y = 0; y < 32; y++) {
        boolean inked = Math.abs(Math.hypot(x - 15.5, y - 15.5) - 12) < 4;
        image.setRGB(x, y, inked ? 0xff000000 | rgb : 0);
      }
    }
    var file = new ByteArrayOutputStream();
    try {
      ImageIO.write(image, "png", file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return file.toByteArray();
  }

  public static String url(byte[] png) {
    return "data:image/png;base64," + Base64.getEncoder().encodeToString(png);
  }
}

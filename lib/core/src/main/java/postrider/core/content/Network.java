package postrider.core.content;

import java.math.BigInteger;
import java.util.Optional;
import java.util.regex.Pattern;

/** A range of IPv4 or IPv6 addresses. They are parsed here so that no DNS lookup can happen. */
record Network(BigInteger first, BigInteger last) {
  private static final Pattern V4 =
      Pattern.compile("((25[0-5]|2[0-4]\\d|1?\\d?\\d)(\\.(?!$)|$)){4}");
  private static final Pattern V6 = Pattern.compile("(\\p{XDigit}{1,4}:){8}");

  static Optional<Network> parse(String text) {
    String[] parts = text.split("/", 2);
    if (parts.length < 2 || !parts[1].matches("\\d{1,3}")) {
      return Optional.empty();
    }
    int fixed = 1 + Integer.parseInt(parts[1]);
    BigInteger address = number(parts[0]).orElse(BigInteger.ZERO);
    if (address.bitLength() < fixed) {
      return Optional.empty();
    }
    BigInteger free =
        BigInteger.ONE.shiftLeft(address.bitLength() - fixed).subtract(BigInteger.ONE);
    return Optional.of(new Network(address.andNot(free), address.or(free)));
  }

  boolean contains(BigInteger address) {
    return first.compareTo(address) <= 0 && address.compareTo(last) <= 0;
  }

  /** Returns the address as a number, with a leading 1 bit that distinguishes IPv4 from IPv6. */
  static Optional<BigInteger> number(String text) {
    if (text.length() < 2 || text.length() > 39) {
      return Optional.empty();
    }
    if (!text.contains(":")) {
      return V4.matcher(text).matches()
          ? Optional.of(joined(text.split("\\.", -1), 10, 8))
          : Optional.empty();
    }
    String[] halves = text.split("::", 2);
    String left = halves[0].isEmpty() ? "" : halves[0] + ":";
    String right = halves.length == 1 || halves[1].isEmpty() ? "" : halves[1] + ":";
    int missing =
        halves.length == 1
            ? 0
            : Math.max(1, 8 - (int) (left + right).chars().filter(c -> c == ':').count());
    String full = left + "0:".repeat(missing) + right;
    return V6.matcher(full).matches()
        ? Optional.of(joined(full.substring(0, full.length() - 1).split(":", -1), 16, 16))
        : Optional.empty();
  }

  private static BigInteger joined(String[] groups, int radix, int bits) {
    BigInteger all = BigInteger.ONE;
    for (String group : groups) {
      all = all.shiftLeft(bits).add(new BigInteger(group, radix));
    }
    return all;
  }
}

package postrider.catalog;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import com.networknt.schema.regex.RegularExpression;
import com.networknt.schema.regex.RegularExpressionFactory;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;

/** One schema's regular expressions. They run on RE2, because the JDK can backtrack for ever. */
final class Patterns implements RegularExpressionFactory {
  private static final int MAX_CHARACTERS = 1000;

  /** The limit for all patterns together, with their repetitions expanded as RE2 compiles them. */
  private static final long MAX_TOTAL_SIZE = 100_000;

  /** One pattern has a lower limit, because the matcher recurses for each optional part. */
  private static final long MAX_PATTERN_SIZE = 5000;

  /** JSON Schema has no flags, and RE2/J never finishes folding the case of some ranges. */
  private static final Pattern IGNORES_CASE = Pattern.compile("\\(\\?[A-Za-z-]*i[A-Za-z-]*[:)]");

  private static final Pattern TOKEN =
      Pattern.compile(
          "(?s)\\\\[pPx]\\{[^}]*\\}|\\\\.|\\[\\^?\\]?(?:\\\\.|\\[:[a-z^]+:\\]|[^\\]])*\\]|\\{(\\d{1,4})(?:,(\\d{0,4}))?\\}|.");
  private static final Pattern ESCAPE = Pattern.compile("(?s)\\\\(?:u([0-9A-Fa-f]{4})|.)");

  private final Map<String, Pattern> compiled = new HashMap<>();
  private long size;

  /** Throws {@link PatternSyntaxException} for a pattern that is not valid, or too large. */
  @Override
  public synchronized RegularExpression getRegularExpression(String text) {
    Pattern pattern = compiled.computeIfAbsent(text, this::compile);
    return value -> {
      CheckBudget.spend(5 + (long) value.length() * pattern.programSize() / 4);
      return pattern.matcher(value).find();
    };
  }

  synchronized long size() {
    return size;
  }

  private Pattern compile(String text) {
    String re2 = toRe2(text);
    long more =
        re2.length() > MAX_CHARACTERS || re2.contains("\\Q") ? MAX_TOTAL_SIZE + 1 : sizeOf(re2);
    if (IGNORES_CASE.matcher(re2).find()) {
      throw new PatternSyntaxException("it has the flag i, so write both cases out");
    }
    if (more > MAX_PATTERN_SIZE || size + more > MAX_TOTAL_SIZE) {
      throw new PatternSyntaxException("it is too long, or the schema's patterns repeat too much");
    }
    Pattern pattern = Pattern.compile(re2);
    size += more;
    return pattern;
  }

  /** Rewrites JavaScript's Unicode escapes in RE2's syntax. */
  private static String toRe2(String text) {
    var re2 = new StringBuilder();
    Matcher escape = ESCAPE.matcher(text);
    while (escape.find()) {
      escape.appendReplacement(re2, escape.group(1) == null ? "$0" : "\\\\x{$1}");
    }
    return escape.appendTail(re2).toString();
  }

  /** Estimates the size before compiling, because nested repetitions multiply. */
  private static long sizeOf(String text) {
    var outer = new ArrayDeque<Long>();
    long sum = 0;
    long last = 0;
    for (Matcher token = TOKEN.matcher(text); token.find() && sum <= MAX_TOTAL_SIZE; ) {
      if (token.group(1) != null) {
        String max =
            token.group(2) == null || token.group(2).isEmpty() ? token.group(1) : token.group(2);
        long more = last * Long.parseLong(max);
        sum += more;
        last += more;
      } else if (token.group().equals("(")) {
        outer.push(sum);
        sum = 0;
        last = 0;
      } else if (token.group().equals(")") && !outer.isEmpty()) {
        last = sum + 1;
        sum = outer.pop() + last;
      } else {
        last = "*+?".contains(token.group()) ? last + 1 : 1;
        sum++;
      }
    }
    return sum + outer.stream().mapToLong(Long::longValue).sum();
  }
}

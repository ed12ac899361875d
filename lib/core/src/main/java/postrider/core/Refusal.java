package postrider.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A request is at fault, so we will not carry it out. It is thrown before anything is changed. */
public final class Refusal extends RuntimeException {
  /** The category of the refusal. Each API maps it to its own kind of reply. */
  public enum Kind {
    INVALID,
    UNAUTHORIZED,
    FORBIDDEN,
    NOT_FOUND,
    CONFLICT,
    TOO_LARGE
  }

  private final Kind kind;
  private final String code;
  private final @Nullable String reason;
  private final @Nullable String field;

  public Refusal(Kind kind, String code, String detail) {
    this(kind, code, null, null, detail);
  }

  private Refusal(
      Kind kind, String code, @Nullable String reason, @Nullable String field, String detail) {
    // A parser's message can quote half of an emoji, which strict clients cannot read.
    super(new String(detail.getBytes(UTF_8), UTF_8), null, false, false);
    this.kind = kind;
    this.code = code;
    this.reason = reason;
    this.field = field;
  }

  public static Refusal invalid(String detail) {
    return invalid("invalid_request", detail);
  }

  public static Refusal invalid(String code, String detail) {
    return new Refusal(Kind.INVALID, code, detail);
  }

  /** A field or a parameter breaks a rule, such as "must be a string." */
  public static Refusal field(String name, String rule) {
    return invalid("'" + name + "' " + rule).about(name);
  }

  public static Refusal required(String name) {
    return field(name, "is required.");
  }

  /** {@code reason} says why a credential that was once valid no longer is. */
  public static Refusal unauthorized(@Nullable String reason, String detail) {
    return new Refusal(Kind.UNAUTHORIZED, "unauthorized", reason, null, detail);
  }

  public static Refusal forbidden(String detail) {
    return new Refusal(Kind.FORBIDDEN, "forbidden", detail);
  }

  /** The message is the same whether the thing does not exist or the caller may not see it. */
  public static Refusal notFound(String thing) {
    return new Refusal(
        Kind.NOT_FOUND, "not_found", "No such " + thing + ". Check the id in the path.");
  }

  public static Refusal conflict(String code, String detail) {
    return new Refusal(Kind.CONFLICT, code, detail);
  }

  public static Refusal tooLarge(String detail) {
    return new Refusal(Kind.TOO_LARGE, "payload_too_large", detail);
  }

  /** Returns the check's result, or false if it throws a refusal. The check must change nothing. */
  public static boolean orFalse(BooleanSupplier check) {
    try {
      return check.getAsBoolean();
    } catch (Refusal refused) {
      return false;
    }
  }

  /** Names the field that is at fault. The detail mentions it in single quotes. */
  public Refusal about(String name) {
    return new Refusal(kind, code, reason, name, detail());
  }

  /** The same refusal, for a caller who knows the field by another name. */
  public Refusal withFieldName(String name) {
    return new Refusal(
        kind, code, reason, name, detail().replace("'" + field + "'", "'" + name + "'"));
  }

  public Refusal withCode(String other) {
    return new Refusal(kind, other, reason, field, detail());
  }

  public Optional<String> fieldName() {
    return Optional.ofNullable(field);
  }

  public Kind kind() {
    return kind;
  }

  public String code() {
    return code;
  }

  /** Distinguishes the causes that share one code. */
  public @Nullable String reason() {
    return reason;
  }

  public String detail() {
    return requireNonNull(getMessage());
  }
}

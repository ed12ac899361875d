package postrider.store.table;

import java.util.List;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.enhanced.dynamodb.AttributeConverter;
import software.amazon.awssdk.enhanced.dynamodb.AttributeConverterProvider;
import software.amazon.awssdk.enhanced.dynamodb.EnhancedType;

/** A typed attribute. Names are short because DynamoDB bills them with every write. */
public record Column<T>(String name, AttributeConverter<T> converter) {
  public static final Column<String> PK = text("pk");
  public static final Column<String> SK = text("sk");

  /** A release refuses a row whose format version is higher than its own. */
  public static final Column<Long> FORMAT = number("v");

  /** When DynamoDB may delete the row, in seconds. It can be days late. */
  public static final Column<Long> TTL = number("ttl");

  /** When the row stops being served. Like all times but the TTL, in milliseconds. */
  public static final Column<Long> EXPIRES_AT = number("exp");

  /**
   * A random number that changes with each write. Conditions compare it, and a writer recognizes
   * its own write by it.
   */
  public static final Column<Long> REVISION = number("rev");

  public static Column<String> text(String name) {
    return of(name, EnhancedType.of(String.class));
  }

  static Column<List<String>> texts(String name) {
    return of(name, EnhancedType.listOf(String.class));
  }

  public static Column<Long> number(String name) {
    return of(name, EnhancedType.of(Long.class));
  }

  static Column<SdkBytes> bytes(String name) {
    return of(name, EnhancedType.of(SdkBytes.class));
  }

  private static <T> Column<T> of(String name, EnhancedType<T> type) {
    return new Column<>(name, AttributeConverterProvider.defaultProvider().converterFor(type));
  }
}

package postrider.testing;

import java.util.HashMap;
import java.util.Map;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/** Damages what the functions have stored. */
public final class Damage {
  private Damage() {}

  /** Sets a column of a row whose keys have these prefixes. Returns an action that undoes it. */
  public static Runnable damage(
      Rig rig, String table, String pk, String sk, String column, AttributeValue value) {
    Map<String, AttributeValue> whole =
        rig.rows(table).stream()
            .filter(row -> row.get("pk").s().startsWith(pk))
            .filter(row -> sk.isEmpty() || row.get("sk").s().startsWith(sk))
            .findAny()
            .orElseThrow();
    var damaged = new HashMap<>(whole);
    damaged.put(column, value);
    String name = rig.storage.output(table + "_TABLE");
    rig.dynamo.putItem(put -> put.tableName(name).item(damaged));
    return () -> rig.dynamo.putItem(put -> put.tableName(name).item(whole));
  }
}

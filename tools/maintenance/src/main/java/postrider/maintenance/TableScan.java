package postrider.maintenance;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import postrider.store.table.Clause;
import postrider.store.table.RawTable;
import postrider.store.table.Row;
import software.amazon.awssdk.enhanced.dynamodb.Expression;
import software.amazon.awssdk.enhanced.dynamodb.document.EnhancedDocument;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.ScanRequest;
import software.amazon.awssdk.services.dynamodb.model.ScanResponse;

/** One page of a scan. The rows may be of any format, and {@code end} is empty on the last page. */
record TableScan(List<Row> rows, String end) {
  private static final int PAGE = 1000;

  /** Reads the page that follows {@code after}, which is the end of the page before, or empty. */
  static TableScan of(RawTable table, @Nullable Clause filter, String after) {
    Expression only = Clause.expressionOf(filter, "f");
    var request =
        ScanRequest.builder()
            .tableName(table.name())
            .consistentRead(true)
            .limit(PAGE)
            .exclusiveStartKey(after.isEmpty() ? null : EnhancedDocument.fromJson(after).toMap())
            .filterExpression(only.expression())
            .expressionAttributeNames(only.expressionNames())
            .expressionAttributeValues(only.expressionValues());
    ScanResponse page = table.client().scan(request.build());
    Map<String, AttributeValue> last = page.lastEvaluatedKey();
    return new TableScan(
        page.items().stream().map(Row::new).toList(),
        last.isEmpty() ? "" : EnhancedDocument.fromAttributeValueMap(last).toJson());
  }
}

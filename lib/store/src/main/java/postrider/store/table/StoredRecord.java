package postrider.store.table;

/**
 * A record that declares the columns of one kind of row. Each component is a column of the same
 * name, unless it has a {@code @DynamoDbAttribute}, so renaming one changes the stored format.
 *
 * <p>A column is required unless it is an {@code Optional}, nullable or a {@code boolean}. Times
 * and durations are stored in milliseconds, and a flag as {@code y} or not at all.
 */
public interface StoredRecord {}

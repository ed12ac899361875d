package postrider.store.table;

import io.micronaut.core.type.Argument;
import io.micronaut.json.JsonMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import postrider.core.Bytes;
import postrider.dev.Home;
import postrider.dev.emulator.Storage;
import postrider.testing.MovedClock;
import postrider.testing.MovedQueues;
import postrider.testing.Rig;
import postrider.testing.TestEmulator;
import postrider.testing.Unchecked;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.kms.KmsClient;

/**
 * A deployment's rows and messages as a JSON array with one entry a line. It also has what the API
 * answered at the time, and a few facts that are needed to open the data.
 */
record Export(List<Map<String, Object>> entries) {
  static final int TODAYS_FORMAT = 3;
  static final List<String> TABLES = List.of("EVENTS", "DELIVERIES", "CONTROL", "OUTBOX");

  /** The placeholder for the receiver's address in the file. */
  static final String RECEIVER = "https://receiver.export";

  /** This is part of the format: a data key that was wrapped under it must still decrypt. */
  static final Map<String, String> KMS_CONTEXT = Map.of("purpose", "postrider-data-key");

  private static final JsonMapper MAPPER = JsonMapper.createDefault();

  private static Path file(int format) {
    return Home.file("tests/scenarios/src/test/resources/format-" + format + ".json");
  }

  static Export read(int format, String receiver) throws IOException {
    List<?> entries =
        MAPPER.readValue(
            moved(Files.readString(file(format)), RECEIVER, receiver),
            Argument.listOf(Object.class));
    return new Export(entries.stream().map(Export::object).toList());
  }

  void write(String receiver) throws IOException {
    Files.writeString(
        file(TODAYS_FORMAT),
        entries.stream()
            .map(
                entry ->
                    moved(
                        Unchecked.get(() -> MAPPER.writeValueAsString(new TreeMap<>(entry))),
                        receiver,
                        RECEIVER))
            .collect(Collectors.joining(",\n", "[\n", "\n]\n")));
  }

  /** Attempts name the receiver's URL by its digest, whose form is part of the format. */
  private static String moved(String text, String from, String to) {
    UnaryOperator<String> digest = origin -> Bytes.hash(origin + "/hook").substring(0, 16);
    return text.replace(from, to).replace(digest.apply(from), digest.apply(to));
  }

  /** The entries that have this field: table, queue, path or fact. */
  List<Map<String, Object>> with(String field) {
    return entries.stream().filter(entry -> entry.containsKey(field)).toList();
  }

  String fact(String name) {
    return entries.stream()
        .filter(entry -> name.equals(entry.get("fact")))
        .map(entry -> (String) entry.get("value"))
        .findAny()
        .orElseThrow();
  }

  List<Map<String, AttributeValue>> rows(String table) {
    return entries.stream()
        .filter(entry -> table.equals(entry.get("table")))
        .<Map<String, AttributeValue>>map(
            entry ->
                object(entry.get("row")).entrySet().stream()
                    .collect(
                        Collectors.toMap(
                            Map.Entry::getKey, column -> attribute(column.getValue()))))
        .toList();
  }

  /** Fills new storage, and starts Postrider on it at the time of the export. */
  Rig open() {
    Storage storage = TestEmulator.newStorage();
    try (DynamoDbClient dynamo = storage.emulator().client(DynamoDbClient.builder());
        KmsClient kms = storage.emulator().client(KmsClient.builder())) {
      for (String table : TABLES) {
        for (Map<String, AttributeValue> row : rows(table)) {
          if (isDataKey(row)) {
            // A KMS key cannot leave its emulator, so the data key is wrapped again by the new one.
            Function<String, SdkBytes> wrapped =
                fact ->
                    kms.encrypt(
                            encrypt ->
                                encrypt
                                    .keyId(storage.output("KMS_KEY"))
                                    .plaintext(
                                        SdkBytes.fromByteArray(
                                            Base64.getDecoder().decode(fact(fact))))
                                    .encryptionContext(KMS_CONTEXT))
                        .ciphertextBlob();
            row.put("sealed", AttributeValue.fromB(wrapped.apply("dataKey")));
            row.computeIfPresent(
                "formerKeys",
                (name, keys) ->
                    AttributeValue.fromL(
                        List.of(
                            AttributeValue.fromS(
                                Base64.getEncoder()
                                    .encodeToString(wrapped.apply("formerKey").asByteArray())))));
          }
          dynamo.putItem(put -> put.tableName(storage.output(table + "_TABLE")).item(row));
        }
      }
    }
    var clock = new MovedClock();
    clock.advanceTo(Instant.parse(fact("now")));
    var rig = new Rig(storage, clock, Rig.strict());
    while (!rig.stream.read().isEmpty()) {
      // Loading the events is not publishing them.
    }
    for (Map<String, Object> message : with("queue")) {
      rig.queues
          .messages()
          .add(
              new MovedQueues.Queued(
                  storage.output(message.get("queue") + "_QUEUE"),
                  UUID.randomUUID().toString(),
                  (String) message.get("body"),
                  Instant.parse((String) message.get("visibleAt")),
                  0));
    }
    return rig;
  }

  static boolean isDataKey(Map<String, AttributeValue> row) {
    return AttributeValue.fromS("dataKey").equals(row.get("sk"));
  }

  /** Converts to DynamoDB's own JSON. */
  static Map<String, Object> json(Map<String, AttributeValue> row) {
    var json = new TreeMap<String, Object>();
    row.forEach((name, value) -> json.put(name, json(value)));
    return json;
  }

  private static Object json(AttributeValue value) {
    return switch (value.type()) {
      case S -> Map.of("S", value.s());
      case N -> Map.of("N", value.n());
      case B -> Map.of("B", Base64.getEncoder().encodeToString(value.b().asByteArray()));
      case L -> Map.of("L", value.l().stream().map(Export::json).toList());
      default -> throw new AssertionError("Say how to export a value of type " + value.type());
    };
  }

  private static AttributeValue attribute(Object json) {
    Map.Entry<String, Object> typed = object(json).entrySet().iterator().next();
    return switch (typed.getKey()) {
      case "S" -> AttributeValue.fromS((String) typed.getValue());
      case "N" -> AttributeValue.fromN((String) typed.getValue());
      case "B" ->
          AttributeValue.fromB(
              SdkBytes.fromByteArray(Base64.getDecoder().decode((String) typed.getValue())));
      default ->
          AttributeValue.fromL(
              ((List<?>) typed.getValue()).stream().map(Export::attribute).toList());
    };
  }

  @SuppressWarnings("unchecked") // JSON's keys are strings
  private static Map<String, Object> object(Object json) {
    return (Map<String, Object>) json;
  }
}

package postrider.core.endpoint;

import java.util.List;
import java.util.regex.Pattern;
import postrider.core.Bytes;
import postrider.core.Text;
import postrider.core.json.Json;

/** Where an endpoint's deliveries go. */
public sealed interface Target {
  /** As the API names them. */
  enum Kind {
    HTTP,
    PULL,
    SQS,
    EVENTBRIDGE
  }

  Kind kind();

  /** As its owner gave it, or empty if there is none. It can hold a token. */
  String address();

  /** Whether the endpoint's credentials may follow it from here to there. */
  default boolean isSameServerAs(Target other) {
    return true;
  }

  /** With the random text that its kind needs, if any. */
  default Target with(String random) {
    return this;
  }

  /** What an attempt keeps of the address, which can be long and secret. */
  default String digest() {
    return Bytes.hash(address()).substring(0, 16);
  }

  /** A receiver's URL. */
  record Http(String address) implements Target {
    public static Http checked(String url, HttpHosts localHttp) {
      Destination.parse(url, localHttp);
      return new Http(url);
    }

    @Override
    public Kind kind() {
      return Kind.HTTP;
    }

    @Override
    public boolean isSameServerAs(Target other) {
      return equals(other)
          || (other instanceof Http http
              && Destination.of(address).isSameServerAs(Destination.of(http.address)));
    }

    @Override
    public String toString() {
      return "Http[" + digest() + "]";
    }
  }

  /** Its owner comes for them, with a token of which this is the hash. */
  record Pull(String tokenHash) implements Target {
    @Override
    public Kind kind() {
      return Kind.PULL;
    }

    @Override
    public String address() {
      return "";
    }

    @Override
    public Target with(String random) {
      return new Pull(Bytes.hash(random));
    }
  }

  /** A queue or a bus in a customer's account, by its ARN, and the role that may write to it. */
  record Aws(Kind kind, String address, String roleArn, String externalId) implements Target {
    private static final String START = "arn:aws(-[a-z]+){0,2}:";
    private static final String ORDERING_KEY = ":[a-z]{2,4}(-[a-z]+){1,2}-\\d:\\d{12}:";
    private static final Pattern QUEUE =
        Pattern.compile(START + "sqs" + ORDERING_KEY + "[\\w-]{1,80}(\\.fifo)?");
    private static final Pattern BUS =
        Pattern.compile(START + "events" + ORDERING_KEY + "event-bus/[\\w./-]{1,256}");
    private static final Pattern ROLE =
        Pattern.compile(START + "iam::\\d{12}:role/[\\w+=,.@/-]{1,576}");

    public static Aws checked(Kind kind, String arn, String roleArn, String externalId) {
      return new Aws(
          kind,
          kind == Kind.SQS
              ? Text.matching(
                  "target.arn",
                  arn,
                  QUEUE,
                  "a queue's ARN for the kind sqs, and not its URL, such as arn:aws:sqs:eu-west-1:123456789012:orders")
              : Text.matching(
                  "target.arn",
                  arn,
                  BUS,
                  "a bus's ARN, such as arn:aws:events:eu-west-1:123456789012:event-bus/default"),
          Text.matching(
              "target.roleArn",
              roleArn,
              ROLE,
              "a role's ARN, such as arn:aws:iam::123456789012:role/webhooks"),
          externalId);
    }

    @Override
    public Target with(String random) {
      return new Aws(kind, address, roleArn, random);
    }

    public String partition() {
      return address.split(":", -1)[1];
    }

    public String region() {
      return address.split(":", -1)[3];
    }

    public String account() {
      return address.split(":", -1)[4];
    }

    public String name() {
      return address.split(":", -1)[5];
    }

    /** All that its role needs, and all that a session of it may do. */
    public Json permission() {
      Json send =
          Json.object()
              .put("Effect", "Allow")
              .put(
                  "Action",
                  kind == Kind.SQS
                      ? "sqs:SendMessage"
                      : List.of("events:PutEvents", "events:DescribeEventBus"))
              .put("Resource", address);
      // A queue or a bus can be encrypted under a key of the customer's own.
      String service = (kind == Kind.SQS ? "sqs." : "events.") + region() + ".amazonaws.com";
      return policy(
          send,
          Json.object()
              .put("Effect", "Allow")
              .put("Action", List.of("kms:GenerateDataKey", "kms:Decrypt"))
              .put("Resource", "*")
              .put(
                  "Condition",
                  Json.object().put("StringEquals", Json.object().put("kms:ViaService", service))));
    }

    /** What lets that account, and only for this endpoint, assume the role. */
    public Json trust(String ourAccount) {
      return policy(
          Json.object()
              .put("Effect", "Allow")
              .put(
                  "Principal",
                  Json.object().put("AWS", "arn:" + partition() + ":iam::" + ourAccount + ":root"))
              .put("Action", "sts:AssumeRole")
              .put(
                  "Condition",
                  Json.object()
                      .put("StringEquals", Json.object().put("sts:ExternalId", externalId))));
    }

    private static Json policy(Json... statements) {
      return Json.object().put("Version", "2012-10-17").put("Statement", List.of(statements));
    }
  }
}

package postrider.core.destination;

import java.util.List;
import java.util.regex.Pattern;
import postrider.core.Bytes;
import postrider.core.Text;
import postrider.core.json.Json;

/** Where an endpoint's deliveries go. */
public sealed interface Target {
  /** The kinds of target, as the API names them. */
  enum Kind {
    HTTP,
    PULL,
    SQS,
    EVENTBRIDGE
  }

  Kind kind();

  /** The address as its owner gave it, or empty if there is none. It can contain a token. */
  String address();

  /** Whether the endpoint's credentials may be kept when its target changes between these two. */
  default boolean isSameServerAs(Target other) {
    return true;
  }

  /** Adds the random value that this kind needs, if any: a pull token or an external id. */
  default Target with(String random) {
    return this;
  }

  /** A hash of the address. Attempts store this, because an address can be long and secret. */
  default String digest() {
    return Bytes.hash(address()).substring(0, 16);
  }

  /** A receiver's URL. */
  record Http(String address) implements Target {
    public static Http checked(String url, HttpHosts localHttp) {
      HttpUrl.parse(url, localHttp);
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
              && HttpUrl.of(address).isSameServerAs(HttpUrl.of(http.address)));
    }

    @Override
    public String toString() {
      return "Http[" + digest() + "]";
    }
  }

  /** The owner pulls the deliveries, with a token of which only the hash is stored. */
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
    private static final String ARN_PREFIX = "arn:aws(-[a-z]+){0,2}:";
    private static final String REGION_AND_ACCOUNT = ":[a-z]{2,4}(-[a-z]+){1,2}-\\d:\\d{12}:";
    private static final Pattern QUEUE =
        Pattern.compile(ARN_PREFIX + "sqs" + REGION_AND_ACCOUNT + "[\\w-]{1,80}(\\.fifo)?");
    private static final Pattern BUS =
        Pattern.compile(ARN_PREFIX + "events" + REGION_AND_ACCOUNT + "event-bus/[\\w./-]{1,256}");
    private static final Pattern ROLE =
        Pattern.compile(ARN_PREFIX + "iam::\\d{12}:role/[\\w+=,.@/-]{1,576}");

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

    /** The IAM policy that the role needs. It also limits each session of the role. */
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

    /** The trust policy that lets our account assume the role, for this endpoint only. */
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

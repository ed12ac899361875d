package postrider.bench;

/** Something that AWS bills. */
public enum Item {
  WRITE_UNITS(1e6),
  /** Write units of the deliveries table, which can be provisioned. */
  DELIVERY_WRITE_UNITS(1e6),
  READ_UNITS(1e6),
  BYTES_STORED(1L << 30),
  SQS_REQUESTS(1e6),
  HTTP_API_REQUESTS(1e6),
  INVOCATIONS(1e6),
  WAITING_GB_SECONDS(1e6),
  /** The one item that is timed, and not counted. */
  CPU_GB_SECONDS(1e6),
  BYTES_LOGGED(1L << 30),
  KMS_CALLS(1e6),
  SECRETS_MANAGER_CALLS(1e6),
  KMS_KEYS(1),
  SECRETS(1),
  DASHBOARDS(1),
  ALARMS(1),
  METRICS(1);

  /** The quantity that the item's price is for. */
  final double pricedPer;

  Item(double pricedPer) {
    this.pricedPer = pricedPer;
  }
}

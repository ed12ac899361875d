package postrider.destination.http;

import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import inet.ipaddr.ipv4.IPv4Address;
import inet.ipaddr.ipv6.IPv6Address;
import jakarta.inject.Singleton;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import postrider.core.Text;
import postrider.core.destination.HttpUrl;
import postrider.runtime.settings.BadSetting;
import postrider.runtime.settings.Mode;
import postrider.runtime.settings.Settings;
import postrider.runtime.settings.Variables;

/**
 * Says which addresses a delivery may connect to: unicast ones that IANA's special-purpose
 * registries call globally reachable, and the allowed networks. It opens no socket.
 */
@Singleton
final class AddressGuard {
  private static final String VARIABLE = "POSTRIDER_ALLOWED_NETWORKS";

  private static final List<IPAddress> UNICAST =
      networks("0.0.0.0/1 128.0.0.0/2 192.0.0.0/3 2000::/3");
  private static final List<IPAddress> SPECIAL =
      networks(
          "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12"
              + " 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15"
              + " 198.51.100.0/24 203.0.113.0/24 2001::/23 2001:db8::/32 3fff::/20");
  private static final List<IPAddress> SPECIAL_BUT_GLOBAL =
      networks(
          "192.0.0.9 192.0.0.10 2001:1::1 2001:1::2 2001:1::3 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28");
  private static final List<IPAddress> LOOPBACK = networks("127.0.0.0/8 ::1");

  /** The link-local addresses, and the unspecified ones, which reach this host. */
  private static final List<IPAddress> LINK_LOCAL_OR_UNSPECIFIED =
      networks("169.254.0.0/16 fe80::/10 0.0.0.0/8 ::");

  /** AWS's own IPv6 services, such as metadata. They lie in a range that users may allow. */
  private static final List<IPAddress> AWS_LOCAL = networks("fd00:ec2::/32");

  private static final List<IPAddress> PRIVATE =
      networks("10.0.0.0/8 100.64.0.0/10 172.16.0.0/12 192.168.0.0/16 fc00::/7");
  private static final List<IPAddress> ENDS_IN_IPV4 = networks("::ffff:0:0/96 64:ff9b::/96");
  private static final List<IPAddress> SIX_TO_FOUR = networks("2002::/16");

  private static final Pattern NUMERIC = Pattern.compile("((0x[0-9a-f]+|\\d{1,12})(\\.|$)){1,4}");

  private final List<IPAddress> allowed = new ArrayList<>();

  private final Set<String> named;

  AddressGuard(Variables variables, Settings settings) {
    named = settings.httpHosts().named();
    variables
        .list(VARIABLE, "")
        .forEach(text -> allowed.add(allowedNetwork(text, settings.mode())));
    if (settings.httpHosts().loopback()) {
      allowed.addAll(LOOPBACK);
    }
  }

  /** Plain HTTP is allowed only to this machine, or to a named host on a private network. */
  boolean permits(HttpUrl to, InetAddress candidate) {
    IPAddress address = unwrapIpv4(candidate.getAddress());
    if (in(AWS_LOCAL, address)) {
      return false;
    }
    if (named.contains(to.host()) && in(PRIVATE, address)) {
      return true;
    }
    if (!to.tls() && !candidate.isLoopbackAddress()) {
      return false;
    }
    return in(allowed, address)
        || in(SPECIAL_BUT_GLOBAL, address)
        || (in(UNICAST, address) && !in(SPECIAL, address));
  }

  /** The address, if the host is an IP literal. Spellings such as 0x7f.1 and 2130706433 count. */
  static Optional<InetAddress> literal(String host) {
    boolean numeric = host.contains(":") || NUMERIC.matcher(host).matches();
    return Optional.ofNullable(numeric ? new IPAddressString(host).getAddress() : null)
        .map(IPAddress::toInetAddress);
  }

  /** IPv4-mapped, NAT64 and 6to4 addresses lead to the IPv4 address inside them. */
  private static IPAddress unwrapIpv4(byte[] bytes) {
    if (bytes.length == 4) {
      return new IPv4Address(bytes);
    }
    var address = new IPv6Address(bytes);
    if (address.is6To4()) {
      return address.get6To4IPv4Address();
    }
    return in(ENDS_IN_IPV4, address) ? address.getEmbeddedIPv4Address() : address;
  }

  private static IPAddress allowedNetwork(String text, Mode mode) {
    boolean wellFormed =
        text.matches(
            "((0|[1-9]\\d*)(\\.(0|[1-9]\\d*)){3}|[0-9A-Fa-f]*:[0-9A-Fa-f:.]+)(/\\d{1,3})?");
    IPAddress network = wellFormed ? new IPAddressString(text).getAddress() : null;
    if (network == null) {
      throw new BadSetting(
          VARIABLE,
          "must be CIDRs separated by commas, such as 10.1.0.0/16; it has " + Text.quoted(text));
    }
    if (network.isPrefixed() && !network.isPrefixBlock()) {
      throw new BadSetting(
          VARIABLE,
          "has %s, which is not the start of its network: write %s, or the address alone"
              .formatted(text, network.toPrefixBlock()));
    }
    if (in(ENDS_IN_IPV4, network) || in(SIX_TO_FOUR, network)) {
      throw new BadSetting(
          VARIABLE, "has " + text + ", which stands for IPv4 addresses: write those");
    }
    if (in(AWS_LOCAL, network)) {
      throw new BadSetting(VARIABLE, "has " + text + ", which belongs to AWS's own services");
    }
    boolean refused =
        (mode != Mode.LOCAL && overlaps(LINK_LOCAL_OR_UNSPECIFIED, network))
            || (mode == Mode.DEPLOYED && overlaps(LOOPBACK, network));
    if (refused) {
      throw new BadSetting(
          VARIABLE,
          "has " + text + ", which takes in loopback, link-local or unspecified addresses");
    }
    return network;
  }

  private static boolean overlaps(List<IPAddress> networks, IPAddress other) {
    return networks.stream()
        .anyMatch(network -> network.contains(other) || other.contains(network));
  }

  private static boolean in(List<IPAddress> networks, IPAddress address) {
    return networks.stream().anyMatch(network -> network.contains(address));
  }

  private static List<IPAddress> networks(String cidrs) {
    return Stream.of(cidrs.split(" ")).map(cidr -> new IPAddressString(cidr).getAddress()).toList();
  }
}

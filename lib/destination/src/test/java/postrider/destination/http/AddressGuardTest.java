package postrider.destination.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import postrider.core.destination.HttpUrl;
import postrider.runtime.settings.BadSetting;
import postrider.runtime.settings.Settings;
import postrider.runtime.settings.Variables;

/** Tests only how addresses are classified. Nothing here opens a socket or asks DNS. */
class AddressGuardTest {
  static final HttpUrl ANY = HttpUrl.of("https://a.test");
  private static final AddressGuard DEPLOYED = guard("deployed", "");

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      textBlock =
          """
      # range, public inside, public just below, public just above
      0.0.0.0/8,          false,      , true
      10.0.0.0/8,         false, true , true
      100.64.0.0/10,      false, true , true
      127.0.0.0/8,        false, true , true
      169.254.0.0/16,     false, true , true
      172.16.0.0/12,      false, true , true
      192.0.0.0/24,       false, true , true
      192.0.0.0/29,       false, true , false
      192.0.0.8/32,       false, false, true
      192.0.0.9/32,       true , false, true
      192.0.0.10/32,      true , true , false
      192.0.0.170/31,     false, false, false
      192.0.2.0/24,       false, true , true
      192.31.196.0/24,    true , true , true
      192.52.193.0/24,    true , true , true
      192.88.99.0/24,     false, true , true
      192.168.0.0/16,     false, true , true
      192.175.48.0/24,    true , true , true
      198.18.0.0/15,      false, true , true
      198.51.100.0/24,    false, true , true
      203.0.113.0/24,     false, true , true
      224.0.0.0/4,        false, true , false
      240.0.0.0/4,        false, false,
      255.255.255.255/32, false, false,
      ::/128,             false,      , false
      ::1/128,            false, false, false
      64:ff9b:1::/48,     false, false, false
      100::/64,           false, false, false
      100:0:0:1::/64,     false, false, false
      2001::/23,          false, true , true
      2001::/32,          false, true , false
      2001:1::1/128,      true , false, true
      2001:1::2/128,      true , true , true
      2001:1::3/128,      true , true , false
      2001:2::/48,        false, false, false
      2001:3::/32,        true , false, false
      2001:4:112::/48,    true , false, false
      2001:10::/28,       false, false, true
      2001:20::/28,       true , false, true
      2001:30::/28,       true , true , false
      2001:db8::/32,      false, true , true
      2620:4f:8000::/48,  true , true , true
      3fff::/20,          false, true , true
      5f00::/16,          false, false, false
      fc00::/7,           false, false, false
      fe80::/10,          false, false, false
      fec0::/10,          false, false, false
      ff00::/8,           false, false,
      """)
  void eachSpecialRangeEndsWhereIanaSays(
      String cidr, boolean inside, Boolean below, Boolean above) {
    IPAddress range = new IPAddressString(cidr).getAddress();
    assertThat(DEPLOYED.permits(ANY, range.getLower().toInetAddress())).isEqualTo(inside);
    assertThat(DEPLOYED.permits(ANY, range.getUpper().toInetAddress())).isEqualTo(inside);
    if (below != null) {
      assertThat(DEPLOYED.permits(ANY, range.getLower().increment(-1).toInetAddress()))
          .isEqualTo(below);
    }
    if (above != null) {
      assertThat(DEPLOYED.permits(ANY, range.getUpper().increment(1).toInetAddress()))
          .isEqualTo(above);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "::ffff:127.0.0.1, false",
    "::ffff:a9fe:a9fe, false",
    "::ffff:8.8.8.8, true",
    "64:ff9b::10.0.0.1, false",
    "64:ff9b::8.8.8.8, true",
    "64:ff9b:1::8.8.8.8, false",
    "2002:7f00:1::808:808, false",
    "2002:808:808::1, true",
    "::8.8.8.8, false",
    "::ffff:0:8.8.8.8, false"
  })
  void anEmbeddedAddressIsJudgedByTheIpv4AddressInside(String host, boolean permitted) {
    assertThat(permits(DEPLOYED, host)).isEqualTo(permitted);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "127.0.0.1",
        "127.1",
        "127.0.1",
        "2130706433",
        "0x7f000001",
        "0x7f.1",
        "0177.0.0.1",
        "017700000001",
        "0x7f.0x0.0x0.0x1"
      })
  void oddSpellingsAreTheAddressThatTheySpell(String host) {
    assertThat(AddressGuard.literal(host).map(InetAddress::getHostAddress)).contains("127.0.0.1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "example.test",
        "1.2.3.4.test",
        "cafe",
        "1-2.3.4.5",
        "1_.2.3.4",
        "256.1.1.1",
        "99999999999",
        "1.2.3.4.5"
      })
  void otherHostsAreNames(String host) {
    assertThat(AddressGuard.literal(host)).isEmpty();
  }

  @Test
  void allowedNetworksCountAsPublicAndNothingElseDoes() {
    AddressGuard guard = guard("deployed", " 10.1.0.0/16 , 192.168.0.7,FD00::/8");
    assertThat(List.of("10.1.0.0", "10.1.255.255", "::ffff:10.1.0.1", "192.168.0.7", "fd12::1"))
        .allMatch(host -> permits(guard, host));
    assertThat(List.of("10.0.255.255", "10.2.0.0", "192.168.0.8", "fc00::1", "fd00:ec2::254"))
        .noneMatch(host -> permits(guard, host));
  }

  @Test
  void loopbackIsOpenLocallyAndUnderTheStrictRulesOnlyIfNamed() {
    assertThat(List.of("127.0.0.1", "::1"))
        .allMatch(host -> permits(guard("local", ""), host))
        .allMatch(host -> permits(guard("strict", "127.0.0.0/8,::1"), host))
        .noneMatch(host -> permits(guard("strict", ""), host));
    assertThat(permits(guard("local", ""), "10.0.0.1")).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      deployed | 127.0.0.1             | loopback
      deployed | ::1/128               | loopback
      deployed | 0.0.0.0/0             | loopback
      deployed | ::/0                  | loopback
      deployed | 169.254.169.254/32    | link-local
      strict   | 169.0.0.0/8           | link-local
      strict   | fe80::/64             | link-local
      strict   | 0.0.0.0               | unspecified
      deployed | fd00:ec2::254         | own services
      deployed | ::ffff:127.0.0.1      | stands for IPv4
      deployed | 64:ff9b::/96          | stands for IPv4
      deployed | 2002:a00::/24         | stands for IPv4
      local    | 10.1.2.3/16           | write 10.1.0.0/16
      local    | 10.0.0.0/33           | must be CIDRs
      local    | 010.0.0.0/8           | must be CIDRs
      local    | 10.0.0/8              | must be CIDRs
      local    | 10.*.*.*              | must be CIDRs
      local    | 10.0.0.0/8;fd00::/8   | must be CIDRs
      local    | example.test          | must be CIDRs
      """)
  void aBadNetworkStopsStartUpAndSaysWhy(String mode, String networks, String cause) {
    assertThatThrownBy(() -> guard(mode, networks))
        .isInstanceOf(BadSetting.class)
        .hasMessageContainingAll("POSTRIDER_ALLOWED_NETWORKS", cause);
  }

  @ParameterizedTest
  @CsvSource({
    "http://app, 172.18.0.3, true",
    "https://APP:8443, fd12::1, true",
    "http://app, 127.0.0.1, true",
    "http://app, 169.254.169.254, false",
    "http://app, fd00:ec2::254, false",
    "http://app, 8.8.8.8, false",
    "https://other, 172.18.0.3, false",
    "http://localhost, 172.18.0.3, false"
  })
  void aNamedHostMayBeOnAPrivateNetworkAndNoOtherMay(
      String url, String address, boolean permitted) {
    var variables =
        new Variables(Map.of("POSTRIDER_MODE", "local", "POSTRIDER_HTTP_HOSTS", "App, b"));
    assertThat(
            new AddressGuard(variables, Settings.from(variables))
                .permits(HttpUrl.of(url), AddressGuard.literal(address).orElseThrow()))
        .isEqualTo(permitted);
  }

  @ParameterizedTest
  @CsvSource({"deployed, app", "strict, app", "local, app:3000", "local, http://app", "local, *"})
  void namedHostsAreLocalAndPlain(String mode, String hosts) {
    assertThatThrownBy(
            () ->
                Settings.from(
                    new Variables(Map.of("POSTRIDER_MODE", mode, "POSTRIDER_HTTP_HOSTS", hosts))))
        .hasMessageStartingWith("POSTRIDER_HTTP_HOSTS");
  }

  private static boolean permits(AddressGuard guard, String host) {
    return guard.permits(HttpUrl.of("https://a.test"), AddressGuard.literal(host).orElseThrow());
  }

  private static AddressGuard guard(String mode, String networks) {
    var variables =
        new Variables(Map.of("POSTRIDER_MODE", mode, "POSTRIDER_ALLOWED_NETWORKS", networks));
    return new AddressGuard(variables, Settings.from(variables));
  }
}

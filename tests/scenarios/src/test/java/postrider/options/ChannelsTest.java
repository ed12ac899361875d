package postrider.options;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import postrider.api.Calls;
import postrider.client.Answer;
import postrider.testing.Hook;
import postrider.testing.Tenant;

class ChannelsTest extends WithOptions {
  private static Answer publish(Tenant tenant, String id, String... channels) {
    return tenant.post(
        "/events",
        Tenant.event(id, "a").put("channels", channels.length == 0 ? null : List.of(channels)));
  }

  @Test
  void anEndpointGetsOnlyEventsThatShareAChannelWhichNoEnvelopeShows() {
    Hook hook = hook("'channels':['eu','vip']");
    Hook any = Hook.create(hook.tenant(), receiver);
    publish(hook.tenant(), "none").ok();
    publish(hook.tenant(), "other", "us", "EU").ok();
    publish(hook.tenant(), "shared", "us", "vip").ok();
    rig.settle();
    assertThat(Calls.texts(hook.deliveries(), "eventId")).containsExactly("shared");
    assertThat(any.deliveries()).hasSize(3);
    assertThat(receiver.requests())
        .noneMatch(request -> request.body().matches(".*(vip|aside|channels).*"));
    assertThat(hook.tenant().all("/events").get(0).object("channels").body())
        .isEqualTo("[\"us\",\"vip\"]");
  }

  @Test
  void aTestIgnoresChannelsAndAReplayAndASendDoNot() {
    Tenant tenant = rig.tenant();
    publish(tenant, "other", "us").ok();
    publish(tenant, "shared", "eu").ok();
    Hook hook = Hook.create(tenant, receiver, "channels", List.of("eu"));
    rig.finishJob(
        tenant.path(
            "/jobs/"
                + hook.post("replay", object("'since':'2020-01-01T00:00:00Z'")).ok().text("id")));
    assertRefused(hook.post("events/other/send", ""), 409, "channels");
    String test = hook.act("test").text("id");
    rig.advance(Duration.ofSeconds(2));
    assertThat(receiver.eventIds()).containsExactlyInAnyOrder("shared", test);
  }

  @Test
  void anEventUsesTheChannelsOfWhenItWasPublished() {
    Hook hook = hook("'channels':['eu']");
    publish(hook.tenant(), "before", "eu").ok();
    publish(hook.tenant(), "never", "us").ok();
    hook.patch(object("'channels':null")).ok();
    publish(hook.tenant(), "after").ok();
    rig.settle();
    assertThat(receiver.eventIds()).containsExactlyInAnyOrder("before", "after");
  }

  @Test
  void aRepeatMayListItsChannelsInAnyOrderAndTooManyAreRefused() {
    Tenant tenant = rig.tenant();
    publish(tenant, "e", "a", "b").ok();
    publish(tenant, "e", "b", "a", "a").ok();
    assertRefused(publish(tenant, "e", "a"), 409, "channels");
    assertRefused(publish(tenant, "f", "abcdef".split("", 6)), 400, "'channels'");
    assertRefused(
        create(tenant, receiver.url(), "'channels':[" + "'a',".repeat(10) + "'b']"),
        400,
        "'channels'");
    assertRefused(create(tenant, receiver.url(), "'channels':[]"), 400, "Use null");
  }
}

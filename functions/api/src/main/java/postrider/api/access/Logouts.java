package postrider.api.access;

import jakarta.inject.Singleton;
import postrider.core.Refusal;
import postrider.store.project.TokenRevocations;

/** Lets the holder of a token that we minted end it. */
@Singleton
public record Logouts(TokenRevocations links) {
  public void logOut(Access.Known access) {
    AuditLog audit = access.audit();
    if (audit.who() instanceof Caller.PortalUser portalUser) {
      links.revoke(portalUser.project(), portalUser.token().id(), portalUser.token().expiresAt());
      audit.in(portalUser.project()).changed("portalLink.logout", portalUser.subject());
    } else if (audit.who() instanceof Caller.Developer developer && developer.token() != null) {
      links.revokeDeveloperToken(developer.token().id(), developer.token().expiresAt());
      audit.changed("token.logout", developer.subject());
    } else {
      throw audit.refused(
          new Refusal(
              Refusal.Kind.FORBIDDEN,
              "forbidden",
              "Only a portal link, or a developer token that Postrider minted, can be logged out."));
    }
  }
}

package postrider.api.access;

import jakarta.inject.Singleton;
import postrider.core.Refusal;
import postrider.store.project.TokenRevocations;

/** Lets the holder of a token that we minted revoke it. */
@Singleton
public record Logouts(TokenRevocations revocations) {
  public void logOut(Access.Known access) {
    AuditLog auditLog = access.auditLog();
    if (auditLog.who() instanceof Caller.PortalUser portalUser) {
      revocations.revoke(
          portalUser.project(), portalUser.token().id(), portalUser.token().expiresAt());
      auditLog.in(portalUser.project()).changed("portalLink.logout", portalUser.subject());
    } else if (auditLog.who() instanceof Caller.Developer developer && developer.token() != null) {
      revocations.revokeDeveloperToken(developer.token().id(), developer.token().expiresAt());
      auditLog.changed("token.logout", developer.subject());
    } else {
      throw auditLog.refused(
          Refusal.forbidden(
              "Only a portal link, or a developer token that Postrider minted, can be logged out."));
    }
  }
}

/** Where an endpoint's deliveries go, and the credentials to use there. Opens no socket. */
package postrider.core.destination;

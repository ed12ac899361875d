/**
 * Endpoints: where events go, which ones go there, and whether they may go now. Opens no socket.
 */
package postrider.core.endpoint;

/**
 * The alert function: it reads service events from the stream, passes them to the operator's
 * EventBridge bus, and mails projects.
 */
package postrider.alerts;

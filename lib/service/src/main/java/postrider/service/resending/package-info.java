/** Sends again what a user asks for, and says whether that is possible. */
package postrider.service.resending;

/**
 * The only way out to a receiver: DNS, the address guard, TLS and one POST under one deadline. It
 * knows nothing of the store.
 */
package postrider.sender.http;

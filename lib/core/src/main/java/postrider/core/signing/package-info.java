/** How requests are signed: one signer for each scheme, and the form of its secrets. */
package postrider.core.signing;

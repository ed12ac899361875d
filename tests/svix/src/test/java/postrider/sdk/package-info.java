/** Runs Svix's own client libraries, unchanged, against Postrider. */
package postrider.sdk;

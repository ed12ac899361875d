/**
 * Who is calling, and what they may do. It reads projects, members and keys, and writes the audit
 * log.
 */
package postrider.api.access;

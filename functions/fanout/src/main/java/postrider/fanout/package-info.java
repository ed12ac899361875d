/**
 * The fan-out function: it reads new events from the stream, fans them out, and tells Lambda how
 * far it got.
 */
package postrider.fanout;

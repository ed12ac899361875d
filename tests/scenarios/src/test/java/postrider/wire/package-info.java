/**
 * What a receiver gets, and how each kind of response is handled, over real sockets on loopback.
 */
package postrider.wire;

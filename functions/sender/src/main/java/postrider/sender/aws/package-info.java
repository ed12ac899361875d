/** Writes to customers' queues and buses, and only ever with the customers' own roles. */
package postrider.sender.aws;

/** The kind sqs: a customer's queue. */
package postrider.destination.sqs;

/**
 * DynamoDB, SQS and KMS. No other deployed code knows a key, an expression or a queue. It may use
 * core and runtime.
 */
package postrider.store;

/**
 * The API Gateway function: Micronaut controllers over the store. A route's first parameter says
 * who may call it.
 */
package postrider.api;

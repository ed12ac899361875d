/** Endpoints: their options, their secrets, their health, and which events they get. */
package postrider.core.endpoint;

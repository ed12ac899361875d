/** The rows of which a deployment has just one, such as the state of a restore. */
package postrider.store.deployment;

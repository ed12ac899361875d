/** The routes that show and retry a project's deliveries. */
package postrider.api.delivery;

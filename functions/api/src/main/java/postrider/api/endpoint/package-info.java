/** The routes for a project's endpoints. */
package postrider.api.endpoint;

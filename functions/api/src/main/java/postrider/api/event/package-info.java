/** The routes that publish and read a project's events. */
package postrider.api.event;

/** Creates and changes endpoints, and tracks their health. */
package postrider.service.endpoint;

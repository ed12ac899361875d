/** Creates and erases projects, and manages who may act in them. */
package postrider.service.project;

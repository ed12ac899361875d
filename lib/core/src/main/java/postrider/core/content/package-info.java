/**
 * The filters and templates with which customers select and reshape events. Their time and memory
 * are bounded by their own size and the event's.
 */
package postrider.core.content;

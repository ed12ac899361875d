/** Erasing an event, a resource or a whole project, whichever tables hold its rows. */
package postrider.store.erasure;

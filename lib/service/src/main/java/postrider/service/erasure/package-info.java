/** Erases events and resources. Jobs purge what is left of them. */
package postrider.service.erasure;

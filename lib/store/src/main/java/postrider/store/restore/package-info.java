/** Restores another deployment's rows and unprocessed input into this one. */
package postrider.store.restore;

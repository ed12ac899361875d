/**
 * Tests the behaviour of the Svix API and the import. Svix's libraries are tested in a module of
 * their own.
 */
package postrider.svix;

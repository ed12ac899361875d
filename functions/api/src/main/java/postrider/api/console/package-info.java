/** Serves the console's files. The page itself gets all its data from the public API. */
package postrider.api.console;

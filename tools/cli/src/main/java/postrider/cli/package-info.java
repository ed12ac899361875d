/** The command line. Except for the demo, its commands use the public API and nothing else. */
package postrider.cli;

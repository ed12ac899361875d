/**
 * Restores a deployment and rotates its data key, for the command line. This code scans the main
 * tables, which no function may do, so it is in no function's zip.
 */
package postrider.maintenance;

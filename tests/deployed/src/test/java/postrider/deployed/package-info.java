/**
 * Checks the SAM template against the code, and rehearses a deployment and an upgrade from the last
 * release on an emulator.
 */
package postrider.deployed;

/**
 * The seeded fault simulation. It runs the real handlers under injected faults, and compares them
 * with a model that uses none of their rules. Start reading at {@code Simulation}.
 */
package postrider.simulation;

/** The routes that start bulk work and show how far it has come. */
package postrider.api.job;

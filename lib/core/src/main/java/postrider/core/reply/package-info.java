/** What is kept of a receiver's reply, and how the secrets that it quotes are masked. */
package postrider.core.reply;

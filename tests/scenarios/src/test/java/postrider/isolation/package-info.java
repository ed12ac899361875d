/** No tenant delays another. These tests check counts and order, and never timing. */
package postrider.isolation;

/** No tenant delays another. These tests judge counts and order, and never a time. */
package postrider.isolation;

/** What all routes share: the raw call, paging, times and problem replies. It knows no route. */
package postrider.api.http;

/** What the kinds in a customer's AWS account share: roles, policies and errors. */
package postrider.destination.aws;

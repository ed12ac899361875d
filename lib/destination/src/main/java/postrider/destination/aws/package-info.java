/** What the kinds in a customer's AWS account share: roles, policies, clients and errors. */
package postrider.destination.aws;

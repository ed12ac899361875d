/** The routes for projects, members, developer tokens and API keys. */
package postrider.api.project;

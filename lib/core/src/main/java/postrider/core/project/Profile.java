package postrider.core.project;

import org.jspecify.annotations.Nullable;

/**
 * What can be changed of a project.
 *
 * @param alertEmail who is told when one of its endpoints becomes failing or healthy
 */
public record Profile(String name, Metadata metadata, @Nullable EmailAddress alertEmail) {}

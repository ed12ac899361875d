package postrider.core.project;

import org.jspecify.annotations.Nullable;
import postrider.core.Metadata;

/**
 * What can be changed of a project.
 *
 * @param alertEmail who is told when one of its endpoints becomes failing or healthy
 */
public record Profile(String name, Metadata metadata, @Nullable EmailAddress alertEmail) {}

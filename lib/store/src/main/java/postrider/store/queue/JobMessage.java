package postrider.store.queue;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import postrider.core.id.ProjectId;
import postrider.core.job.Job;

/**
 * Tells the job function to check a job. It names the step that it is for, so a stale message can
 * be dropped.
 */
public record JobMessage(@Nullable ProjectId project, String job, Instant due) {
  public static JobMessage of(Job job) {
    return new JobMessage(job.project(), job.id(), job.dueAt());
  }

  public static JobMessage parse(String body) {
    return Messages.read(body, JobMessage.class);
  }

  String body() {
    return Messages.start().put("project", project).put("job", job).put("due", due).toString();
  }
}

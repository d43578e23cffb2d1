/**
 * Returns a function that runs the job, one run at a time. Requests made during
 * a run become one more run after it. The job handles its own errors.
 */
export function coalesce(job: () => Promise<void>): () => void {
  let running = false;
  let wanted = false;
  const run = async () => {
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await job();
      }
    } finally {
      running = false;
    }
  };
  return () => {
    wanted = true;
    if (!running) void run();
  };
}

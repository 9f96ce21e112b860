/**
 * Runs a job once at a time, so that an older answer never replaces a newer one. Calls that come
 * while it runs share the next run.
 * @param {() => Promise<unknown>} job
 */
export function inTurn(job) {
  /** @type {Promise<unknown>} */
  let last = Promise.resolve();
  let isWaiting = false;
  const run = () => {
    isWaiting = false;
    return job();
  };
  return () => {
    if (!isWaiting) last = last.then(run, run);
    isWaiting = true;
    return last;
  };
}

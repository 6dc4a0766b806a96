/** Makes `update` run one call at a time, with one more for all those asked for meanwhile, so typing never queues up. */
export function coalesce(update: () => Promise<void>, onError: (error: unknown) => void): () => void {
  let last = Promise.resolve();
  let isWaiting = false;
  return () => {
    if (isWaiting) return;
    isWaiting = true;
    last = last
      .then(() => {
        isWaiting = false;
        return update();
      })
      .catch(onError);
  };
}

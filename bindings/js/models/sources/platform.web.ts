import { locate as resolveUrl } from '../../io/filesystem.web.js';
import type { Task } from '../../io/task.js';

export { store } from './cache/store.web.js';

export const hubSettings = () => ({});

export async function locate(location: string, mayBeName: boolean, task: Task): Promise<URL | undefined> {
  return mayBeName ? undefined : resolveUrl(location, task);
}

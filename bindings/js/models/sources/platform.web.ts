import { locate as resolveUrl } from '../../io/filesystem.web.js';
import type { Task } from '../../io/task.js';
import { HUB } from './hub-address.js';

export { store } from './cache/store.web.js';

export const hubSettings = () => ({ endpoint: HUB, isOffline: false });

export async function locate(location: string, mayBeName: boolean, task: Task): Promise<URL | undefined> {
  return mayBeName ? undefined : resolveUrl(location, task);
}

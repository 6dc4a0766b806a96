// What finding a model needs from the runtime. The entry for Node replaces the browser's way with its own.
import type { Task } from '../../io/task.js';
import type { Store } from './cache/store.js';
import type { Found } from './place.js';
import * as web from './platform.web.js';

export interface HubSettings {
  /** The hub's URL, with no final slash. */
  readonly endpoint: string;
  readonly isOffline: boolean;
}

export interface Platform {
  readonly store: Store;
  hubSettings(): HubSettings;
  savedToken?(): Promise<string | undefined>;
  /** What a path or a URL stands for. Gives nothing only if `mayBeName`, and it is no path. */
  locate(location: string, mayBeName: boolean, task: Task): Promise<Found | URL | Blob | undefined>;
  /** Browsers can only hash what they hold whole. */
  sha256?(): { update(bytes: Uint8Array): unknown; digest(encoding: 'hex'): string };
}

export let platform: Platform = web;

export function usePlatform(replacement: Platform): void {
  platform = replacement;
}

// The variables and files that configure the hub's own client, read as it reads them.
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { HUB } from './hub-address.js';
import type { HubSettings } from './platform.js';

const isSet = (value = ''): boolean => /^(1|on|yes|true)$/i.test(value);
const expanded = (path: string): string => path.replace(/^~(?=$|[/\\])/, () => homedir());

export function hubHome(): string {
  const { HF_HOME, XDG_CACHE_HOME } = process.env;
  return expanded(HF_HOME || join(XDG_CACHE_HOME || '~/.cache', 'huggingface'));
}

export async function savedToken(): Promise<string | undefined> {
  const { HF_TOKEN, HUGGING_FACE_HUB_TOKEN, HF_TOKEN_PATH, HF_HUB_DISABLE_IMPLICIT_TOKEN } = process.env;
  if (isSet(HF_HUB_DISABLE_IMPLICIT_TOKEN)) return undefined;
  const file = expanded(HF_TOKEN_PATH || join(hubHome(), 'token'));
  return HF_TOKEN || HUGGING_FACE_HUB_TOKEN || readFile(file, 'utf8').catch(() => undefined);
}

export function hubSettings(): HubSettings {
  const { HF_ENDPOINT, HF_HUB_OFFLINE } = process.env;
  return { endpoint: (HF_ENDPOINT || HUB).replace(/\/+$/, ''), isOffline: isSet(HF_HUB_OFFLINE) };
}

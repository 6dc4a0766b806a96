import { refuseSurplus } from '../../core/arity.js';
import { refuse } from '../../core/checks.js';
import { Task } from '../../io/task.js';
import { isRemote, reasonOf } from '../../io/text.js';
import { isHubName } from './hub-address.js';
import { hubAddressOf, textOf } from './locate.js';
import { platform } from './platform.js';
import { cacheKeyOf } from './site.js';

async function modelNamed(name: unknown, task: Task): Promise<string> {
  const text = textOf(name) ?? '';
  const onHub = hubAddressOf(text)?.name;
  if (onHub) return onHub;
  if (isHubName(text) && !/\.gguf$/i.test(text)) return text;
  // In a browser, a URL may be relative.
  const found = text ? await platform.locate(text, false, task).catch(() => undefined) : undefined;
  if (found && 'href' in found && isRemote(found.href)) return cacheKeyOf(found);
  return refuse(task.op, 'the name', 'the "owner/name" or the URL of a model', name);
}

/**
 * Removes the downloads of one model, given by the name or the URL that it was loaded from, or of all. Models that are
 * loaded keep working. What other programs have downloaded is left alone.
 */
export async function clearModelCache(name?: string | URL): Promise<void> {
  const task = new Task('clearModelCache');
  refuseSurplus(task.op, arguments, 1);
  const model = name === undefined ? undefined : await modelNamed(name, task);
  await platform.store.clear(model).catch((error: unknown) => {
    throw task.error('IO', `cannot remove the downloads: ${reasonOf(error)}`, error);
  });
}

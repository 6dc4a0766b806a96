import { wordsOf } from '../shared/errors.js';
import { formatBytes, plural } from '../shared/format.js';
import { byId, element } from './dom.js';
import { ask } from './engine.js';

const REFRESH_MS = 200;

/** Keeps the heap gauge and the list of features current for as long as the worker answers. */
export async function watchEngine(): Promise<void> {
  const featureList = byId('features');
  try {
    for (;;) {
      const { memory, features } = await ask('state');
      byId('heap-used').textContent = formatBytes(memory.totalBytes);
      byId('heap-size').textContent = `of a ${formatBytes(memory.physicalBytes)} heap`;
      byId<HTMLProgressElement>('heap-bar').value = memory.totalBytes / memory.physicalBytes;

      // Threads join some time after the start.
      const names = [features.relaxedSimd ? 'Relaxed SIMD' : 'SIMD128', plural(features.threads, 'thread')];
      if (featureList.textContent !== names.join('')) {
        featureList.replaceChildren(...names.map((name) => element('li', '', name)));
      }
      await new Promise((resume) => setTimeout(resume, REFRESH_MS));
    }
  } catch (error) {
    const { text, details = '' } = wordsOf(error);
    byId('failure').replaceChildren(text, element('small', '', details));
    byId('failure').hidden = false;
  }
}

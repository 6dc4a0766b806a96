import { byId, element } from './dom.js';
import { engine, worker } from './engine.js';
import { formatBytes, messageOf, plural } from './format.js';

const REFRESH_MS = 200;

function showFailure(reason: string): void {
  Object.assign(byId('failure'), { hidden: false, textContent: `halftensor could not start: ${reason}` });
}

/** Keeps the heap gauge and the list of features current for as long as the page is open. */
export async function watchEngine(): Promise<void> {
  worker.addEventListener('error', (event) => showFailure(event.message || 'its worker did not load.'));
  const featureList = byId('features');
  try {
    for (;;) {
      const { memory, features } = await engine.state();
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
    showFailure(messageOf(error));
  }
}

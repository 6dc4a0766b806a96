// The built demo page under a path, and a local hub with tiny models in the place of those that it names.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { exclusively } from '../../scripts/lib/lock.js';
import { execute } from '../support/child.js';
import { examplePath } from '../support/example-networks.js';
import { filesOf, serveHub } from '../support/hub.js';
import { repository } from '../support/server.js';

export const PATH = '/some/path/';

const STAND_INS = {
  'sentence-transformers/all-MiniLM-L6-v2': 'tiny-bert',
  'HuggingFaceTB/SmolLM2-135M-Instruct': 'tiny-llama',
  'openai/whisper-tiny': examplePath('tiny-whisper'),
  'timm/resnet18.a1_in1k': examplePath('tiny-resnet'),
};

/** Gives the folder to serve, and the hub. */
export async function buildSite() {
  const root = mkdtempSync(join(tmpdir(), 'halftensor-demo-'));
  const vite = join(repository, 'node_modules/vite/bin/vite.js');
  // Vite refuses to build a project twice at once, and Jest runs these files side by side.
  await exclusively(join(repository, 'build/demo'), () =>
    execute(process.execPath, [vite, 'build', 'web', '--outDir', join(root, PATH)], {
      cwd: repository,
      env: { ...process.env, NODE_ENV: 'production' },
    }),
  );
  const hub = await serveHub();
  for (const [name, folder] of Object.entries(STAND_INS)) hub.publish(name, filesOf(folder));

  // Only the hub's address changes. So each browser itself follows the redirect, under its own rules of CORS.
  const assets = join(root, PATH, 'assets');
  for (const name of readdirSync(assets).filter((each) => each.endsWith('.js'))) {
    const path = join(assets, name);
    writeFileSync(path, readFileSync(path, 'utf8').replaceAll('https://huggingface.co', hub.url));
  }
  return { root, hub, close: () => hub.close().then(() => rmSync(root, { recursive: true })) };
}

// Real models as files, for tests and benchmarks that need a path. They are kept beside the toolchain.
import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { exclusively } from '../../scripts/lib/lock.js';
import { cache } from '../../scripts/lib/prefixes.js';
import { tool } from '../../scripts/lib/toolchain.js';
import { execute } from './child.js';

export const SMOLLM2 = 'HuggingFaceTB/SmolLM2-135M-Instruct';

export const HUB = process.env.HF_ENDPOINT ?? 'https://huggingface.co';
const CONVERTER = fileURLToPath(new URL('../fixtures/models/to_gguf.py', import.meta.url));
const REQUIRED_FILES = ['config.json', 'model.safetensors', 'tokenizer.json', 'tokenizer_config.json'];
const OPTIONAL_FILES = [
  '1_Pooling/config.json',
  'config_sentence_transformers.json',
  'generation_config.json',
  'modules.json',
  'sentence_bert_config.json',
  'special_tokens_map.json',
];

/** The path of a kept file or folder. `make(draft)` writes it the first time, and only a whole one gets the name. */
export async function kept(name, make) {
  const path = resolve(cache, 'test-models', name);
  await mkdir(dirname(path), { recursive: true });
  await exclusively(path, async () => {
    if (existsSync(path)) return;
    const draft = `${path}.partial`;
    await rm(draft, { recursive: true, force: true });
    await make(draft);
    await rename(draft, path);
  });
  return path;
}

/** The folder of a model of huggingface.co, by its `owner/name`. */
export const realModel = (name) =>
  kept(name, async (folder) => {
    for (const file of [...REQUIRED_FILES, ...OPTIONAL_FILES]) {
      const response = await fetch(`${HUB}/${name}/resolve/main/${file}`);
      if (response.status === 404 && OPTIONAL_FILES.includes(file)) continue;
      if (!response.ok) throw new Error(`${response.url}: HTTP ${response.status}`);
      await mkdir(dirname(join(folder, file)), { recursive: true });
      await writeFile(join(folder, file), response.body);
    }
  });

/** The path of a model as a GGUF file of llama.cpp. `type` is `f16`, or one of llama-quantize's, such as `q4_k_m`. */
export const realGguf = (name, type) =>
  kept(`${name}-${type}.gguf`, async (file) => {
    if (type === 'f16') await execute(tool('gguf', 'python'), [CONVERTER, await realModel(name), file]);
    else await execute(tool('gguf', 'llama-quantize'), [await realGguf(name, 'f16'), file, type]);
  });

export const smollm2Gguf = (type) => realGguf(SMOLLM2, type);

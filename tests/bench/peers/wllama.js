// wllama in a page, with the best settings that were found for it.

/** 2.3.1 is here because the later two were built without llama.cpp's WebAssembly SIMD kernels. */
export const WLLAMA_VERSIONS = ['2.3.1', '2.4.0', '3.13.0'];

const SETTINGS = {
  n_ctx: 256,
  // It widens float16 by a look-up for each value, so a wide cache and the plain attention are faster.
  cache_type_k: 'f32',
  cache_type_v: 'f32',
  flash_attn: false,
  // Only version 3 reads these. The race is on the processor, and of one text at a time.
  n_gpu_layers: 0,
  n_parallel: 1,
};

/** The files that a version loads, in its `esm` folder, by the names that its constructor takes. */
export const wllamaBinaries = (version) =>
  version.startsWith('3')
    ? { default: 'wasm/wllama.wasm' }
    : Object.fromEntries(['single', 'multi'].map((kind) => Array(2).fill(`${kind}-thread/wllama.wasm`)));

/** Loads a GGUF `Blob`, and gives a greedy `complete(prompt, maxTokens, onToken)`. */
export async function startWllama(version, file, threads) {
  const folder = `${location.origin}/tests/bench/peers/node_modules/wllama-${version}/esm/`;
  const { Wllama } = await import(`${folder}index.js`);
  const paths = Object.entries(wllamaBinaries(version)).map(([name, path]) => [name, folder + path]);
  const logger = { debug() {}, log() {}, warn() {}, error: console.error };
  const wllama = new Wllama(Object.fromEntries(paths), { suppressNativeLog: true, logger });
  // Otherwise version 3 may fetch another, slower build from a CDN.
  wllama.setCompat?.(null);
  await wllama.loadModel([file], { ...SETTINGS, n_threads: threads });
  if (wllama.isMultithread() !== threads > 1) throw new Error(`wllama could not start ${threads} threads`);

  if (!version.startsWith('3')) {
    return (prompt, nPredict, onNewToken) =>
      wllama.createCompletion(prompt, { nPredict, onNewToken, sampling: { temp: 0, top_k: 1 } });
  }
  return async (prompt, maxTokens, onToken) => {
    let answer = '';
    function onData({ choices: [{ text }] }) {
      if (text) onToken();
      answer += text;
    }
    await wllama.createCompletion({
      prompt,
      max_tokens: maxTokens,
      temperature: 0,
      top_k: 1,
      stream: true,
      onData,
    });
    return answer;
  };
}

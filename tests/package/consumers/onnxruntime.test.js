// onnxruntime's workers run the script that it was bundled into, and so whatever else the bundler put there.
import { join } from 'node:path';
import { describeInChromium, repository, serve } from '../../support/browser.js';
import { onnxModel } from '../../support/onnx-model.js';
import { expected, job } from './job.js';
import { pageVisitor, pageWith } from './pages.js';
import { addPackages, projectWithTarball } from './project.js';

const project = await projectWithTarball();
addPackages(project, join(repository, 'node_modules'), ['onnxruntime-web']);
// Vite's polyfill reads `document`, which stops those workers with or without halftensor.
project.write({ 'vite.config.mjs': 'export default { build: { modulePreload: { polyfill: false } } };' });

const model = onnxModel([{ operator: 'Neg', inputs: ['x'] }], [{ name: 'x', dtype: 'float32' }], 'float32');

async function negate(ht, ort, model) {
  ort.env.wasm.numThreads = 2;
  const session = await ort.InferenceSession.create(Uint8Array.from(model));
  const { out } = await session.run({ x: ht.tensor([1.5, -2]).toOnnx() });
  // onnxruntime lowers the count if it cannot have threads.
  return { values: ht.fromOnnx(out).toArray(), threads: ort.env.wasm.numThreads };
}

describeInChromium('onnxruntime-web and halftensor both have threads in a Vite build', () => {
  const visit = pageVisitor();
  const theirs = "import * as ort from 'onnxruntime-web/wasm';";

  test.each([
    ['halftensor after it', `${theirs} import * as ht from 'halftensor';`],
    ['halftensor before it', `import * as ht from 'halftensor'; ${theirs}`],
    ['halftensor/inline after it', `${theirs} import * as ht from 'halftensor/inline';`],
  ])('with %s', async (_, imports) => {
    project.write({
      'index.html': pageWith('./main.js'),
      'main.js': `${imports}
        const both = async () => [await (${job})(ht), await (${negate})(ht, ort, [${model}])];
        if (globalThis.document) both().catch(String).then((outcome) => (window.outcome = outcome));`,
    });
    await project.run(process.execPath, [join(repository, 'node_modules/vite/bin/vite.js'), 'build']);
    const server = await serve({ root: join(project.folder, 'dist'), isolated: true });
    expect(await visit(server.url).finally(server.close)).toEqual({
      outcome: [expected, { values: [-1.5, 2], threads: 2 }],
      errors: [],
    });
  });
});

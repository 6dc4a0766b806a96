import { currentNode } from '../../../scripts/lib/toolchain.js';
import { inNode } from '../../support/child.js';
import { onnxModel } from '../../support/onnx-model.js';

const model = onnxModel(
  [{ operator: 'Add', inputs: ['x', 'x'] }],
  [{ name: 'x', dtype: 'float16', shape: [2, 2] }],
  'float16',
);

async function throughSession(ht, { bytes, withFloat16Array }) {
  if (!withFloat16Array) delete globalThis.Float16Array;
  const ort = await import('onnxruntime-web');
  ort.env.wasm.numThreads = 1;
  await ht.init({ threads: 1 });
  const session = await ort.InferenceSession.create(Uint8Array.from(bytes));
  const feed = ht
    .tensor(
      [
        [1.5, 40000],
        [-0.25, 2 ** -24],
      ],
      { dtype: 'float16' },
    )
    .transpose()
    .toOnnx();
  const { out } = await session.run({ x: feed });
  const result = ht.fromOnnx(out);
  await session.release();
  return {
    arrays: [feed.data.constructor.name, out.data.constructor.name],
    dtype: result.dtype,
    values: result.toArray().map((row) => row.map(String)),
  };
}

test.each([
  ['Float16Array', true],
  ['Uint16Array', false],
])('float16 goes through a session and back as a %s', async (array, withFloat16Array) => {
  const node = withFloat16Array ? currentNode() : process.execPath;
  expect(await inNode(throughSession, { node, input: { bytes: [...model], withFloat16Array } })).toEqual({
    arrays: [array, array],
    dtype: 'float16',
    values: [
      ['3', '-0.5'],
      ['Infinity', String(2 ** -23)],
    ],
  });
});

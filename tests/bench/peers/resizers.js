// Each way turns an RGBA image into RGBA bytes of `side` x `side`, with a filter as wide as a cubic.
import createPica from 'pica';
import startVips from 'wasm-vips';
import { modelRunner } from './onnxruntime.js';

export async function resizers({ data, width, height }, side) {
  const wayOfModel = await modelRunner();
  const vips = await startVips({ dynamicLibraries: [] });
  vips.concurrency(1);
  vips.Cache.max(0);
  const pica = createPica({ features: ['wasm'] });
  const attributes = { mode: 'cubic', antialias: 1 };
  const onnx = await wayOfModel(
    [{ operator: 'Resize', inputs: ['image', '', '', 'sizes'], attributes }],
    [
      { name: 'image', dtype: 'uint8', shape: [1, height, width, 4], data },
      {
        name: 'sizes',
        dtype: 'int64',
        shape: [4],
        data: BigInt64Array.from([1, side, side, 4], BigInt),
        isWeight: true,
      },
    ],
    'uint8',
  );
  return [
    { peer: 'onnxruntime-web', run: async () => onnx.read(await onnx.run()) },
    {
      peer: 'pica',
      run: () =>
        pica.resizeBuffer({ src: data, width, height, toWidth: side, toHeight: side, filter: 'lanczos2' }),
    },
    {
      // By default it first averages whole boxes of pixels, which is less work than the filter.
      peer: 'wasm-vips',
      run() {
        const image = vips.Image.newFromMemory(data, width, height, 4, vips.BandFormat.uchar);
        const small = image.resize(side / width, { vscale: side / height, kernel: 'cubic' });
        const bytes = small.writeToMemory();
        for (const each of [small, image]) each.delete();
        return bytes;
      },
    },
  ];
}

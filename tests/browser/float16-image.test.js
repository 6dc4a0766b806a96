import { describeInChromium } from '../support/browser.js';
import { inBrowser } from '../support/engines.js';

describeInChromium('an rgba-float16 ImageData', () => {
  test('comes in as float16, with its values outside 0 to 1', async () => {
    const outcome = await inBrowser('Chromium', async () => {
      const ht = await import('/dist/web.js');
      await ht.init();
      const image = new ImageData(2, 1, { pixelFormat: 'rgba-float16' });
      image.data.set([0.25, 0.5, 2.5, 1, -0.125, 0, 1, 0.75]);
      const tensor = ht.fromImageData(image);
      const refusals = [new Float16Array(4), new Uint16Array(8), new Float32Array(8)].map((data) => {
        try {
          return ht.fromImageData({ data, width: 2, height: 1 }).dtype;
        } catch (error) {
          return error.code;
        }
      });
      return { dtype: tensor.dtype, values: tensor.toArray(), refusals };
    });
    expect(outcome).toEqual({
      dtype: 'float16',
      values: [
        [
          [0.25, 0.5, 2.5, 1],
          [-0.125, 0, 1, 0.75],
        ],
      ],
      refusals: ['SHAPE', 'DTYPE', 'DTYPE'],
    });
  });
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expected } from '../../api/files/support.js';
import { describeInChromium, launchChromium, openPage, repository, serve } from '../../support/browser.js';
import { bundleForPage } from '../../support/page-bundle.js';
import { fixturePath } from '../../node/files/support.js';

const manual = readFileSync(join(repository, 'docs/hand-offs.md'), 'utf8');
const recipe = (heading) =>
  new RegExp(`## ${heading}\\n[^]*?\`\`\`js browser\\n([^]*?)\`\`\``).exec(manual)[1];
const IMPORTS = `
  import * as ht from 'halftensor';
  import { describeFile, describeLoaded } from './tests/api/files/support.js';
  await ht.init();`;

describeInChromium('in a page', () => {
  let browser;
  beforeAll(async () => void (browser = await launchChromium({ args: ['--enable-unsafe-webgpu'] })));
  afterAll(() => browser.close());

  /** Runs a module in a new page, and gives its default export. */
  async function resultOf(source, options) {
    const server = await serve({
      ...options,
      routes: { '/': '<!doctype html><body>', '/module.js': await bundleForPage(source) },
    });
    try {
      const { page, errors } = await openPage(browser, server.url);
      const result = await page.evaluate(
        "import('/module.js').then((module) => JSON.stringify(module.default))",
      );
      await page.close();
      expect(errors).toEqual([]);
      return JSON.parse(result);
    } finally {
      await server.close();
    }
  }

  test.each([false, true])("the manual's WebGL texture holds the tensor (isolated: %s)", async (isolated) => {
    const readBack = `
      gl.getExtension('EXT_color_buffer_float');
      gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
      const pixels = new Float32Array(width * height * 4);
      gl.readPixels(0, 0, width, height, gl.RGBA, gl.FLOAT, pixels);
      export default { error: gl.getError(), red: [...pixels.filter((_, index) => index % 4 === 0)] };`;
    expect(await resultOf(recipe('A WebGL texture') + readBack, { isolated })).toEqual({
      error: 0,
      red: [0.5, 1, 2, -4, 1000, 65504],
    });
  });

  test("the manual's WebGPU buffer holds the tensor", async () => {
    const readBack = `
      const staging = device.createBuffer({ size: buffer.size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
      const commands = device.createCommandEncoder();
      commands.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
      device.queue.submit([commands.finish()]);
      await staging.mapAsync(GPUMapMode.READ);
      export default [...new Uint16Array(staging.getMappedRange())];`;
    expect(await resultOf(recipe('A WebGPU buffer') + readBack)).toEqual([0x3800, 0x3c00, 0xc400, 0]);
  });

  test('pixels go to a canvas and come back', async () => {
    const source = `${IMPORTS}
      const context = new OffscreenCanvas(2, 1).getContext('2d');
      context.putImageData(ht.tensor([[[1, 2, 3], [4, 5, 6]]], { dtype: 'uint8' }).toImageData(), 0, 0);
      export default ht.fromImageData(context.getImageData(0, 0, 2, 1)).toArray();`;
    expect(await resultOf(source)).toEqual([
      [
        [1, 2, 3, 255],
        [4, 5, 6, 255],
      ],
    ]);
  });

  const names = [
    'safetensors/dtypes.safetensors',
    'npz/deflated.npz',
    'sharded/model.safetensors.index.json',
  ];
  const readAll = (base) => `${IMPORTS}
    const found = [];
    for (const name of ${JSON.stringify(names)}) {
      const url = '${base}' + name;
      found.push([await describeFile(url), describeLoaded(await ht.load(url)), describeLoaded(await ht.load(await fetch(url)))]);
    }
    export default found;`;
  const wanted = names.map((name) => Array(3).fill(expected[name]));

  test('relative URLs are read', async () => {
    expect(await resultOf(readAll('tests/fixtures/files/'))).toEqual(wanted);
  });

  test("another origin's shards and archives are read", async () => {
    const other = await serve({ root: fixturePath(''), headers: { 'Access-Control-Allow-Origin': '*' } });
    try {
      expect(await resultOf(readAll(other.url))).toEqual(wanted);
    } finally {
      await other.close();
    }
  });

  test('save points to toBlob', async () => {
    const source = `${IMPORTS} export default await ht.save('a.npy', ht.zeros([1])).catch((error) => [error.code, error.message]);`;
    expect(await resultOf(source)).toEqual(['IO', expect.stringContaining('toBlob')]);
  });
});

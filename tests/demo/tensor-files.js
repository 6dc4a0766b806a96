// Steps that the tests of Inspect share.
import { readFile } from 'node:fs/promises';
import * as ht from 'halftensor';

await ht.init();

export const fileOf = async (tensors, format, options) =>
  Buffer.from(await (await ht.toBlob(tensors, { format, ...options })).arrayBuffer());

/** Opens these tensors as a file in the format of its name, and waits for the first report. */
export async function inspect(demo, name, tensors, options) {
  await demo.choose('#inspect-file', name, await fileOf(tensors, name.split('.').at(-1), options));
  await demo.text('#file-name', name);
  await demo.page.waitForSelector('#tensor-status:not([data-state=running])', { state: 'attached' });
}

/** Taps a tensor, and waits for its report to end. */
export async function pick(demo, name) {
  await demo.tap(demo.page.locator('#tensor-list').getByText(name, { exact: true }));
  await demo.page.waitForSelector('#tensor-status:not([data-state=running])', { state: 'attached' });
}

/** Gives the lines that the page shows before anything is saved. */
export async function convert(demo, target, format) {
  await demo.page.selectOption('#convert-target', target);
  await demo.page.selectOption('#convert-format', format);
  await demo.press('Convert');
  await demo.seen('#convert-result');
  return demo.page.locator('#convert-losses li').allTextContents();
}

export async function save(demo) {
  const [download] = await Promise.all([
    demo.page.waitForEvent('download'),
    demo.tap(demo.page.locator('#convert-save')),
  ]);
  return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
}

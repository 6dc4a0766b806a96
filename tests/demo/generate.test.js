import { fixturePath, reference } from '../node/models/support.js';
import { describeInChromium } from '../support/browser.js';
import { useDemo } from './demo.js';

const { message, text } = reference('tiny-llama')[0];

async function expectPyTorchsAnswer(demo) {
  await demo.page.fill('#prompt', message);
  await demo.page.fill('#max-tokens', '32');
  await demo.press('Generate');
  await demo.text('#generate-figures', 'Tokens32');
  await demo.page.waitForSelector('#generate-status[data-state=idle]', { state: 'attached' });
  expect(await demo.page.textContent('#reply')).toBe(text);
  expect(Number((await demo.figures('#generate-figures'))['Tokens a second'])).toBeGreaterThan(0);
}

describeInChromium('Generate', () => {
  const open = useDemo();

  test.each([false, true])("the answer is PyTorch's (isolated: %s)", async (isolated) => {
    await expectPyTorchsAnswer(await open('generate', { isolated }));
  });

  test('the wrong folder gets a plain message, and the right one then works', async () => {
    const demo = await open('generate');
    await demo.page.setInputFiles('#generate-model', fixturePath('tiny-bert'));
    expect(await demo.text('#generate-status[data-state=failed]')).toMatch(/tiny-bert.* loadEmbedder/);
    await demo.page.setInputFiles('#generate-model', fixturePath('tiny-llama'));
    await demo.text('#generate-status', 'Using the model in tiny-llama');
    await expectPyTorchsAnswer(demo);
    expect(demo.downloads).toEqual([]);
  });

  test('a download that hangs can be cancelled by keyboard, and tried again', async () => {
    const demo = await open('generate');
    await new Promise((hung) => {
      demo.hub = (route, serve) => (route.request().url().endsWith('.safetensors') ? hung() : serve(route));
      void demo.press('Generate');
    });
    await demo.page.getByRole('button', { name: 'Cancel' }).press('Enter');
    await demo.text('#generate-status:focus', 'Cancelled.');
    demo.hub = (route, serve) => serve(route);
    await expectPyTorchsAnswer(demo);
  });
});

// Chat templates that are missing or that fail. tokenizers.test.js compares the others with transformers.
import { expectError } from '../../api/files/support.js';
import { fixture, tokenizerOf } from './tokenizers-support.js';

const messages = [{ role: 'user', content: 'the' }];

test.each([
  [undefined, 'ARGUMENT', /^generate: the folder has no chat template.*pass text/],
  [[{ name: 'rag', template: '' }], 'ARGUMENT', /no chat template named "default"/],
  ["{{ raise_exception('Start with\x1b system') }}", 'ARGUMENT', /failed.*"Start with\\u001b system"/],
  ['{% for %}', 'FORMAT', /cannot be parsed/],
])('with the template %j, text works and a chat says why it does not', async (template, code, message) => {
  const tokenizer = await tokenizerOf({
    'tokenizer.json': fixture('byte-level'),
    'tokenizer_config.json': { chat_template: template },
  });
  expect(tokenizer.encode('tokenize', '<s>')).toEqual([0]);
  await expectError(() => tokenizer.encodeChat('generate', messages, {}), code, message);
});

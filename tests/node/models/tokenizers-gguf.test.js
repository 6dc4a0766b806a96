// Vocabularies in GGUF files, against llama.cpp.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expectError } from '../../api/files/support.js';
import { publicFiles, withPublicFiles } from '../../support/public-files.js';
import { fixture, fixturePath, ggufTokenizerOf, piecesOf } from './tokenizers-support.js';

const { texts, folders, ggufs } = fixture('expected');
const open = (base, changes) => ggufTokenizerOf(fixturePath(`${base}.gguf`), changes);

test.each(ggufs)('$base with $changes gives the ids of llama.cpp', async ({ base, changes, ...expected }) => {
  const tokenizer = await open(base, changes);
  expect(expected.texts.map((text) => tokenizer.encode('op', text))).toEqual(expected.ids);
  expect(tokenizer.stopTokens.toSorted((a, b) => a - b)).toEqual(expected.ends);
});

test('WordPiece gives the ids of its folder, also where llama.cpp does not', async () => {
  const tokenizer = await open('word-piece');
  expect(texts.map((text) => tokenizer.encode('op', text))).toEqual(folders.BERT.ids);
});

test.each(['byte-level', 'byte-fallback'])('%s streams back the text that it read', async (base) => {
  const tokenizer = await open(base);
  for (const text of texts.slice(0, 11))
    expect(piecesOf(tokenizer, tokenizer.encode('op', text)).join('')).toBe(text);
});

test('a stream shows user-defined tokens, but no control token or padding', async () => {
  const tokenizer = await open('byte-level');
  const ids = tokenizer.encode('op', '<s><tool><|eot_id|>');
  expect(piecesOf(tokenizer, [...ids, ids[2] + 1, 9999])).toEqual(['', '<tool>', '', '', '', '']);
});

describe('a chat', () => {
  async function chatIds(template, changes) {
    const tokenizer = await open('byte-fallback', { 'tokenizer.chat_template': template, ...changes });
    return tokenizer.encodeChat('op', [{ role: 'user', content: 'the' }], {});
  }
  const turn = '{{ messages[0].content + eos_token }}';
  const expected = ggufs.find(({ base }) => base === 'byte-fallback');
  // llama.cpp's ids for `<s>the</s>the`, without the start that it adds.
  const ids = expected.ids.at(-1).slice(1);

  test('starts with one BOS, whether or not the template writes it', async () => {
    expect(await chatIds(`{{ bos_token }}${turn}the`)).toEqual(ids);
    expect(await chatIds(`${turn}the`)).toEqual(ids);
    expect(await chatIds(`${turn}the`, { add_bos_token: false })).toEqual(ids.slice(1));
  });

  test('has one space after a special token, whether or not the template writes it', async () => {
    expect(await chatIds(`{{ bos_token }} ${turn} the`)).toEqual(ids);
  });
});

test.each([
  [{ pre: 'chameleon' }, 'ARGUMENT', /tokenizer\.ggml\.pre .chameleon./],
  [{ model: 't5' }, 'ARGUMENT', /tokenizer\.ggml\.model .t5./],
  [{ model: null }, 'FORMAT', /has no tokenizer\.ggml\.model/],
  [{ merges: null }, 'FORMAT', /has no tokenizer\.ggml\.merges/],
  [{ tokens: Int32Array.of(1) }, 'FORMAT', /not strings/],
  [{ token_type: Int32Array.of(1) }, 'FORMAT', /token_type/],
  [{ add_bos_token: true, bos_token_id: 9999 }, 'FORMAT', /bos_token_id/],
])('%j is refused', (changes, code, message) =>
  expectError(() => open('byte-level', changes), code, message),
);

withPublicFiles.describe("llama.cpp's vocabularies", () => {
  test.each([
    ['bert-bge', [101], [102]],
    ['gpt-2', [], []],
    ['llama-spm', [1], []],
  ])('%s gives its listed ids', async (name, before, after) => {
    const path = join(publicFiles, `gguf/ggml-vocab-${name}.gguf`);
    const tokenizer = await ggufTokenizerOf(path);
    const inputs = readFileSync(`${path}.inp`, 'utf8').split('\n__ggml_vocab_test__\n').slice(0, -1);
    const lines = readFileSync(`${path}.out`, 'utf8').split('\n').slice(0, -1);
    expect(inputs.map((text) => tokenizer.encode('op', text))).toEqual(
      lines.map((line) => [...before, ...(line.match(/\d+/g) ?? []).map(Number), ...after]),
    );
  });
});

// Tokenizers in folders, against transformers.
import { expectError } from '../../api/files/support.js';
import { fixture, piecesOf, tokenizerOf } from './tokenizers-support.js';

const { texts, pairs, chat, variables, folders } = fixture('expected');

function plainFiles({ model: { vocab, merges } }) {
  if (merges) {
    const lines = merges.map((pair) => `${pair.join(' ')}\n`);
    return { 'vocab.json': vocab, 'merges.txt': `#version: 0.2\n${lines.join('')}` };
  }
  const tokens = Object.keys(vocab).sort((a, b) => vocab[a] - vocab[b]);
  return { 'vocab.txt': `${tokens.join('\n')}\n` };
}

function filesOf({ base, changes, files }) {
  const file = fixture(base);
  return { ...(changes ? { 'tokenizer.json': { ...file, ...changes } } : plainFiles(file)), ...files };
}

describe.each(Object.entries(folders))('%s', (_, expected) => {
  let tokenizer;
  beforeAll(async () => (tokenizer = await tokenizerOf(filesOf(expected))));

  test('gives the ids of texts, pairs and chats', () => {
    expect(texts.map((text) => tokenizer.encode('op', text))).toEqual(expected.ids);
    expect(pairs.map((pair) => tokenizer.encodeInput('op', ...pair))).toEqual(
      expected.pairs.map(([ids, types]) => ({ ids, types: types ?? ids.map(() => 0) })),
    );
    expect(expected.chats.map((_, i) => tokenizer.encodeChat('op', chat, variables[i]))).toEqual(
      expected.chats,
    );
    expect(tokenizer.stopTokens).toEqual(expected.end === null ? [] : [expected.end]);
    expect(tokenizer.maxTokens).toBe(expected.maxTokens ?? undefined);
  });

  test('streams the text that decode gives', () => {
    for (const [ids, text] of expected.replies) expect(piecesOf(tokenizer, ids).join('')).toBe(text);
  });
});

describe.each(['BERT', 'RoBERTa', 'Llama', 'XLM-R'])('long texts in %s', (name) => {
  let tokenizer;
  beforeAll(async () => (tokenizer = await tokenizerOf(filesOf(folders[name]))));

  test.each([
    ['mixed', texts.join(' ').repeat(20)],
    ['with no spaces', '你好，世界。'.repeat(2000)],
    ['after many spaces', `the${' '.repeat(9000)}<mask>${texts[2].repeat(50)}`],
    ['after a long word', `${'the'.repeat(3000)} ${texts[2].repeat(50)}`],
  ])('start as the whole text does: %s', (_, text) => {
    const whole = tokenizer.encode('op', text);
    for (const limit of [3, 64, 300]) {
      expect(tokenizer.encode('op', text, limit).slice(0, limit + 1)).toEqual(whole.slice(0, limit + 1));
    }
  });

  test('are not read to their end', () => {
    // Reading it all would take minutes, or fail on its last word.
    const text = texts[2].repeat(200) + 'я'.repeat(20e6);
    const start = tokenizer.encodeInput('op', texts[2].repeat(9), undefined, 32);
    expect(tokenizer.encodeInput('op', text, undefined, 32)).toEqual(start);
  });

  test('read half of a surrogate pair as U+FFFD', () => {
    expect(tokenizer.encode('op', 'a\ud83d b\udc4d')).toEqual(tokenizer.encode('op', 'a\ufffd b\ufffd'));
  });
});

test('Unigram takes a word of 130,000 tokens, and refuses one past its limit', async () => {
  const tokenizer = await tokenizerOf(filesOf(folders['XLM-R']));
  expect(tokenizer.encode('op', '1я'.repeat(65_000)).length).toBeGreaterThan(130_000);
  await expectError(
    () => tokenizer.encode('op', 'я'.repeat(250_001)),
    'ARGUMENT',
    /^op: .*word that is too long/,
  );
});

test('a BPE that lacks a byte merges its neighbours', async () => {
  const file = fixture('byte-level');
  delete file.model.vocab.Z;
  const tokenizer = await tokenizerOf({ 'tokenizer.json': file });
  expect(tokenizer.encode('op', 'tZhZe')).toEqual(tokenizer.encode('op', 'the'));
});

test('settings may hold the Infinity and NaN that Python writes', async () => {
  const tokenizer = await tokenizerOf({
    'tokenizer.json': fixture('byte-level'),
    'tokenizer_config.json': String.raw`{"model_max_length": Infinity, "a": [NaN, -Infinity], "chat_template": "\" NaN"}`,
  });
  expect(tokenizer.maxTokens).toBeUndefined();
  expect(tokenizer.encodeChat('op', [], {})).toEqual(tokenizer.encode('op', '" NaN'));
});

describe('a stream', () => {
  test('holds a character back until its last byte', async () => {
    const tokenizer = await tokenizerOf(filesOf(folders['Llama with no prefix space']));
    const ids = tokenizer.encode('op', '🦊').slice(1);
    expect(piecesOf(tokenizer, ids)).toEqual(['', '', '', '🦊', '']);
    expect(piecesOf(tokenizer, ids.slice(0, 1))).toEqual(['', '\ufffd']);
  });

  test("drops SentencePiece's space only at the start of the text", async () => {
    const tokenizer = await tokenizerOf(filesOf(folders.Llama));
    const [start, ...word] = tokenizer.encode('op', 'the');
    expect(piecesOf(tokenizer, word, [start]).join('')).toBe('the');
    expect(piecesOf(tokenizer, word, [start, ...word, start]).join('')).toBe(' the');
  });
});

describe('a folder is refused', () => {
  const bpe = fixture('byte-level');
  const changed = (changes, file = bpe) => ({ 'tokenizer.json': { ...file, ...changes } });
  const model = (changes, file = bpe) => changed({ model: { ...file.model, ...changes } }, file);
  const config = (values) => ({ ...changed({}), 'tokenizer_config.json': values });
  const split = { type: 'Split', pattern: { String: ' ' } };

  test.each([
    ['IO', /has no tokenizer\.json/, {}],
    ['ARGUMENT', /"tokenizer\.model".*save_pretrained/, { 'tokenizer.model': '' }],
    ['ARGUMENT', /"vocab\.txt".*save_pretrained/, { 'vocab.txt': 'a' }],
    ['ARGUMENT', /BertJapaneseTokenizer/, config({ tokenizer_class: 'BertJapaneseTokenizer' })],
    ['ARGUMENT', /split_special_tokens/, config({ split_special_tokens: true })],
    ['ARGUMENT', /truncation_side/, config({ truncation_side: 'middle' })],
    ['ARGUMENT', /normalizer in tokenizer\.json.*Nmt/, changed({ normalizer: { type: 'Nmt' } })],
    ['ARGUMENT', /MergedWithNext/, changed({ pre_tokenizer: { ...split, behavior: 'MergedWithNext' } })],
    ['ARGUMENT', /single_word/, changed({ added_tokens: [{ id: 0, content: 'a', single_word: true }] })],
    ['ARGUMENT', /WordLevel/, model({ type: 'WordLevel' })],
    ['ARGUMENT', /dropout/, model({ dropout: 0.1 })],
    ['ARGUMENT', /byte_fallback/, model({ byte_fallback: true }, fixture('unigram'))],
    ['FORMAT', /not valid JSON/, { 'tokenizer.json': '{' }],
    ['FORMAT', /has no model/, { 'tokenizer.json': {} }],
    ['FORMAT', /token id/, model({ vocab: { a: -1 } })],
    ['FORMAT', /merge/, model({ merges: [1] })],
    ['FORMAT', /unk_token/, model({ unk_token: '[?]' }, fixture('word-piece'))],
    ['FORMAT', /cannot be built/, changed({ pre_tokenizer: { ...split, pattern: { Regex: '(' } } })],
    ['FORMAT', /chat_template/, config({ chat_template: 1 })],
  ])('with %s and %s', (code, message, files) => expectError(() => tokenizerOf(files), code, message));
});

import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as ht from 'halftensor';
import sharp from 'sharp';
import { examplePath, expectedOf } from '../support/example-networks.js';
import { fixturePath, fromRecipe, reference } from '../node/models/support.js';

const scratch = mkdtempSync(join(tmpdir(), 'halftensor-examples-'));
afterAll(() => rmSync(scratch, { recursive: true }));
writeFileSync(join(scratch, 'notes.txt'), 'The cat sat on the mat. Rain fell.\n\u001b[31mRed alert\n');
writeFileSync(join(scratch, 'empty.txt'), '\n');
writeFileSync(join(scratch, 'photo.jpg'), Uint8Array.of(0xff, 0xd8, 0xff));

const wav = readFileSync(examplePath('english.wav'));
writeFileSync(join(scratch, 'empty.wav'), wav.subarray(0, 44));

function run(script, args, input) {
  const path = fileURLToPath(new URL(`../../examples/${script}.js`, import.meta.url));
  return spawnSync(process.execPath, [path, ...args], { cwd: scratch, encoding: 'utf8', input });
}

const printed = (text) => `${text.replace(/(?![\n\t])\p{Cc}/gu, '')}\n`;

const bert = ['--model', fixturePath('tiny-bert')];
const llama = ['--model', fixturePath('tiny-llama')];

test('semantic-search finds a sentence, for a query given either way', () => {
  const { status, stdout } = run('semantic-search', ['notes.txt', 'rain fell.', ...bert]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/^\nrain fell\.\n {2}1\.000 {2}Rain fell\.\n/);
  expect(stdout).toContain('  [31mRed alert');
  expect(run('semantic-search', ['notes.txt', ...bert], 'rain fell.\n').stdout).toBe(stdout);
});

test('semantic-search says which passages the model read only in part', () => {
  writeFileSync(join(scratch, 'long.txt'), `Rain\n${'cat '.repeat(200)}`);
  const { stdout } = run('semantic-search', ['long.txt', 'rain', ...bert]);
  expect(stdout).toMatch(/ {2}Rain\n.* cat \[only the first \d+ tokens were read\]\n$/);
});

test("semantic-search reranks by the cross-encoder's logits", async () => {
  await ht.init();
  const { queries, passages, rerankers } = reference('encoders');
  const [{ recipe, scores }] = rerankers;
  writeFileSync(join(scratch, 'two.txt'), passages.slice(0, 2).join('\n'));
  const reranker = ['--reranker', await fromRecipe(recipe), '--dtype', 'float32'];
  const { stdout } = run('semantic-search', ['two.txt', queries[0], ...bert, ...reranker]);
  const lines = [0, 1]
    .sort((a, b) => scores[0][b] - scores[0][a])
    .map((index) => `${scores[0][index].toFixed(3).padStart(7)}  ${passages[index]}\n`);
  expect(stdout).toBe(`\n${queries[0]}\n${lines.join('')}`);
});

test('generate-text prints the answer that PyTorch gives', () => {
  const { message, text } = reference('tiny-llama')[0];
  const { status, stdout, stderr } = run('generate-text', [message, '--max-tokens', '32', ...llama]);
  expect(status).toBe(0);
  expect(stdout).toBe(printed(text));
  expect(stderr).toMatch(/^32 tokens at [\d.]+ a second/);
});

test('generate-text chats, and each turn sees those before it', () => {
  const { conversation, maxTokens } = reference('decoders');
  const input = conversation.map(({ message }) => `${message}\n\n`).join('');
  const { status, stdout } = run('generate-text', ['--max-tokens', `${maxTokens}`, ...llama], input);
  expect(status).toBe(0);
  expect(stdout).toBe(conversation.map(({ text }) => printed(text)).join(''));
});

const tiny = expectedOf('tiny');
const resnet = ['--model', examplePath('tiny-resnet')];
const whisper = ['--model', examplePath('tiny-whisper')];

test("classify-picture prints timm's best classes, and turns a photograph upright", async () => {
  const powers = tiny['tiny-resnet'].logits.map(Math.exp);
  const total = powers.reduce((sum, power) => sum + power);
  const lines = [...powers.keys()]
    .sort((a, b) => powers[b] - powers[a])
    .map((index) => `${((100 * powers[index]) / total).toFixed(1).padStart(6)}%  ${'ABCDEFG'[index]}\n`);
  const picture = examplePath('picture.png');
  await sharp(picture).rotate(-90).withMetadata({ orientation: 6 }).toFile(join(scratch, 'turned.png'));
  const { stdout } = run('classify-picture', [
    picture,
    'turned.png',
    '--top',
    '9',
    '--dtype',
    'float32',
    ...resnet,
  ]);
  expect(stdout).toBe(`${picture}\n${lines.join('')}turned.png\n${lines.join('')}`);
});

test("transcribe-speech prints transformers' text, a piece to a line", () => {
  const { stdout, stderr } = run('transcribe-speech', [examplePath('spanish.wav'), ...whisper]);
  expect(stdout).toBe(tiny['tiny-whisper'].spanish.pieces.map(({ text }) => `${text}\n`).join(''));
  expect(stderr).toMatch(/^4\.1 s of speech \(en\) in/);
});

test('transcribe-speech reads past a chunk of odd length, as recorders write them', () => {
  const file = Buffer.concat([wav.subarray(0, 36), Buffer.from('iXML\x03\0\0\0abc\0'), wav.subarray(36)]);
  file.writeUInt32LE(file.length - 8, 4);
  writeFileSync(join(scratch, 'tagged.wav'), file);
  const [{ text }] = tiny['tiny-whisper'].english.pieces;
  expect(run('transcribe-speech', ['tagged.wav', ...whisper]).stdout).toBe(`${text}\n`);
});

test.each([
  ['classify-picture', ['photo.jpg', ...resnet], 'Cannot read photo.jpg as a picture'],
  ['classify-picture', ['photo.jpg', ...bert], "not one of timm's plain ResNets"],
  ['transcribe-speech', ['notes.txt', ...whisper], 'Cannot read notes.txt as a WAV file'],
  ['transcribe-speech', ['empty.wav', ...whisper], 'holds no samples'],
  ['transcribe-speech', [examplePath('english.wav'), ...llama], 'not a Whisper'],
  ['transcribe-speech', [examplePath('english.wav'), '--language', 'xx', ...whisper], 'It has de, en, es'],
  ['transcribe-speech', [examplePath('english.wav'), '--dtype', 'int8'], '--dtype must be one of'],
  ['semantic-search', [], 'Usage:'],
  ['semantic-search', ['absent.txt', ...bert], 'absent.txt'],
  ['semantic-search', ['empty.txt', ...bert], 'has no text to search'],
  ['semantic-search', ['photo.jpg', ...bert], 'photo.jpg is not UTF-8 text'],
  ['semantic-search', ['notes.txt', '--dtype', 'int8', ...bert], 'weights must be'],
  ['semantic-search', ['notes.txt', '--model', './absent'], './absent'],
  ['generate-text', ['Hi', '--max-tokens', 'many', ...llama], '--max-tokens must be'],
  ['generate-text', ['Hi', '--model', '.'], 'config.json'],
])('%s %j fails with a plain message', (script, args, message) => {
  const { status, stderr } = run(script, args);
  expect(status).toBe(1);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/\n\s+at /);
});

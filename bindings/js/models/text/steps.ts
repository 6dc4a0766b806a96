// The steps of tokenizer.json, restated so that the library runs them as Python's `tokenizers` does. The library's own
// versions know only ASCII digits and letters, have JavaScript's idea of a space, and ignore some options. Its `Split`
// and `Replace` read patterns as Python's does, so most steps become those.
import { Settings } from '../settings.js';
import type { Step } from './definition.js';

export const GPT2_WORDS = String.raw`'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`;
export const QWEN2_WORDS = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
const PUNCTUATION = String.raw`\p{P}!-/:-@\[-\x60{-~`;
const IDEOGRAPH = String.raw`[\x{3400}-\x{4DBF}\x{4E00}-\x{9FFF}\x{F900}-\x{FAFF}\x{20000}-\x{2A6DF}\x{2A700}-\x{2B81F}\x{2B920}-\x{2CEAF}\x{2F800}-\x{2FA1F}]`;

export function replace(pattern: string, content: string): Step {
  return { type: 'Replace', pattern: { Regex: pattern }, content };
}

/** Makes a word of each match, and of each stretch between two. */
export function isolate(pattern: string): Step {
  return { type: 'Split', pattern: { Regex: pattern }, behavior: 'Isolated', invert: false };
}

/** Makes a word of each match, and drops the rest. */
function keep(pattern: string): Step {
  return { type: 'Split', pattern: { Regex: pattern }, behavior: 'Removed', invert: true };
}

function when(condition: boolean, ...steps: Step[]): Step[] {
  return condition ? steps : [];
}

// JavaScript alone gives a sigma at the end of a word its final form.
export const LOWERCASE = [replace('Σ', 'σ'), { type: 'Lowercase' }];

export const BERT_WORDS = keep(String.raw`[^\s${PUNCTUATION}]+|\S`);
export const SPACED_WORDS = keep(String.raw`\S+`);
// The match must not be empty: V8 would find one inside each surrogate pair.
export const PREFIX_SPACE = replace(String.raw`\A[^ ]`, ' $&');
export const BYTES: Step = { type: 'ByteLevel', use_regex: false };

export function bertNormalizers(
  lowercase: boolean,
  stripsAccents: boolean,
  splitsIdeographs = true,
  cleans = true,
) {
  return [
    ...when(
      cleans,
      replace(String.raw`(?![\t\n\r])[\p{Cc}\p{Cf}\p{Co}\x{FFFD}]`, ''),
      replace(String.raw`[^\S ]`, ' '),
    ),
    ...when(splitsIdeographs, replace(IDEOGRAPH, ' $& ')),
    ...when(stripsAccents, { type: 'NFD' }, replace(String.raw`\p{Mn}`, '')),
    ...when(lowercase, ...LOWERCASE),
  ];
}

/** @param scheme Which stretches between added tokens get a space, unless they start with one. */
export function metaspace(scheme: string, replacement = '▁'): Step {
  return { type: 'Metaspace', replacement, prepend_scheme: scheme };
}

/** Starts a word at each mark. */
export function markedWords(mark: string): Step {
  return isolate(`${literal(mark)}[^${literal(mark)}]*`);
}

export function sentencePieceDecoders(stripsSpace: boolean): Step[] {
  const strip = { type: 'Strip', content: ' ', start: 1, stop: 0 };
  return [replace('▁', ' '), { type: 'ByteFallback' }, { type: 'Fuse' }, ...when(stripsSpace, strip)];
}

/** A pattern for exactly this text. */
export function literal(text: string): string {
  return Array.from(text, (character) => `\\x{${character.codePointAt(0)!.toString(16)}}`).join('');
}

function patternOf(step: Settings): string {
  const pattern = step.section('pattern');
  return pattern.has('String') ? literal(pattern.text('String')) : pattern.text('Regex');
}

function schemeOf(step: Settings): string {
  return step.flag('add_prefix_space', true) ? step.text('prepend_scheme', 'always') : 'never';
}

function split(step: Settings, pattern: string): Step[] {
  const behavior = step.text('behavior', 'Isolated');
  const inverts = step.flag('invert', false);
  if (behavior === 'Isolated') return [isolate(pattern)];
  if (behavior === 'Removed' && inverts) return [keep(pattern)];
  if (behavior === 'Removed') return [{ ...isolate(pattern), behavior }];
  if (behavior === 'Contiguous' && !inverts) return [isolate(`(?:${pattern})+`)];
  throw step.unsupported('behavior');
}

type Restatements = Readonly<Record<string, (step: Settings) => Step[]>>;

const unchanged = (step: Settings) => [step.values as Step];
// In JavaScript, a `$` in a replacement is a command.
const restateReplace = (step: Settings) => [
  replace(patternOf(step), step.text('content').replaceAll('$', '$$$$')),
];

const NORMALIZERS: Restatements = {
  BertNormalizer(step) {
    const lowercase = step.flag('lowercase', true);
    const stripsAccents = step.flag('strip_accents', lowercase);
    return bertNormalizers(
      lowercase,
      stripsAccents,
      step.flag('handle_chinese_chars', true),
      step.flag('clean_text', true),
    );
  },
  Lowercase: () => LOWERCASE,
  NFC: unchanged,
  NFD: unchanged,
  NFKC: unchanged,
  NFKD: unchanged,
  Precompiled: (step) => when(step.text('precompiled_charsmap', '') !== '', ...unchanged(step)),
  Prepend: (step) => [{ type: 'Prepend', prepend: step.text('prepend') }],
  Replace: restateReplace,
  Strip: (step) => [
    ...when(step.flag('strip_left', true), replace(String.raw`\A\s+`, '')),
    ...when(step.flag('strip_right', true), replace(String.raw`(?<!\s)\s+\z`, '')),
  ],
  StripAccents: unchanged,
};

const PRE_TOKENIZERS: Restatements = {
  BertPreTokenizer: () => [BERT_WORDS],
  ByteLevel: (step) => [
    ...when(step.flag('add_prefix_space', true), PREFIX_SPACE),
    ...when(step.flag('use_regex', true), isolate(GPT2_WORDS)),
    BYTES,
  ],
  Digits: (step) => [isolate(step.flag('individual_digits', false) ? String.raw`\p{N}` : String.raw`\p{N}+`)],
  Metaspace(step) {
    const mark = step.text('replacement');
    return [metaspace(schemeOf(step), mark), ...when(step.flag('split', true), markedWords(mark))];
  },
  Punctuation: (step) => split(step, `[${PUNCTUATION}]`),
  Split: (step) => split(step, patternOf(step)),
  Whitespace: () => [keep(String.raw`[\w\p{Join_Control}]+|[^\w\p{Join_Control}\s]+`)],
  WhitespaceSplit: () => [SPACED_WORDS],
};

const DECODERS: Restatements = {
  ByteFallback: unchanged,
  ByteLevel: unchanged,
  Fuse: unchanged,
  Metaspace: (step) =>
    schemeOf(step) === 'never' ? [replace(literal(step.text('replacement')), ' ')] : unchanged(step),
  Replace: restateReplace,
  Strip: unchanged,
  WordPiece: unchanged,
};

/** The steps under a key, which may hold none, one, or a `Sequence` with a list under `listKey`. */
export function listSteps(parent: Settings, key: string, listKey: string): Settings[] {
  if (!parent.has(key)) return [];
  const step = parent.section(key);
  if (step.get('type') !== 'Sequence') return [step];
  const holding = (item: unknown) => new Settings(parent.op, parent.place, { [key]: item });
  return step.list(listKey).flatMap((item) => listSteps(holding(item), key, listKey));
}

export function restateSteps(file: Settings) {
  const restate = (key: string, listKey: string, table: Restatements) =>
    listSteps(file, key, listKey).flatMap((step) => step.choice('type', table)(step));
  return {
    normalizers: restate('normalizer', 'normalizers', NORMALIZERS),
    preTokenizers: restate('pre_tokenizer', 'pretokenizers', PRE_TOKENIZERS),
    decoders: restate('decoder', 'decoders', DECODERS),
  };
}

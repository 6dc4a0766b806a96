// What transformers' tokenizer classes add to the files: default names, and settings that override tokenizer.json.
import type { Settings } from '../settings.js';
import type { Definition, Frames, Step } from './definition.js';
import { bertFrames, robertaFrames } from './frames.js';
import {
  BERT_WORDS,
  BYTES,
  GPT2_WORDS,
  PREFIX_SPACE,
  QWEN2_WORDS,
  SPACED_WORDS,
  bertNormalizers,
  isolate,
  markedWords,
  metaspace,
  sentencePieceDecoders,
} from './steps.js';

export type Steps = Pick<Definition, 'normalizers' | 'preTokenizers' | 'decoders'>;

export interface Family {
  /** The kind of vocabulary that the class is for. It does not apply to a tokenizer.json of another kind. */
  readonly kind: 'WordPiece' | 'ByteLevel' | 'ByteFallback' | 'Unigram';
  readonly names: Readonly<Record<string, string>>;
  /** @param stored The steps of tokenizer.json, if there is one. */
  steps(config: Settings, stored: Steps | undefined): Steps;
  /** @param idOf The id of a named token, such as `cls_token`. */
  frames?(idOf: (name: string) => number): Frames;
  /** Whether the model is told which text of a pair a token is from. */
  readonly hasSegments?: boolean;
}

function wordPieceSteps(config: Settings): Steps {
  const lowercase = config.flag('do_lower_case', true);
  const stripsAccents = config.flag('strip_accents', lowercase);
  return {
    normalizers: bertNormalizers(lowercase, stripsAccents, config.flag('tokenize_chinese_chars', true)),
    preTokenizers: [BERT_WORDS],
    decoders: [{ type: 'WordPiece', prefix: '##', cleanup: true }],
  };
}

/** transformers 5 would also drop the stored way to split words, though the model was trained with it. */
function byteLevelSteps(words: string, normalizers: Step[] = []): Family['steps'] {
  return (config, stored) => {
    const steps = stored ?? { normalizers, preTokenizers: [isolate(words), BYTES], decoders: [BYTES] };
    const splits = steps.preTokenizers.filter((step) => step !== PREFIX_SPACE);
    if (!config.flag('add_prefix_space', false)) return { ...steps, preTokenizers: splits };
    return { ...steps, preTokenizers: [PREFIX_SPACE, ...splits] };
  };
}

const ROBERTA_NAMES = {
  bos_token: '<s>',
  eos_token: '</s>',
  unk_token: '<unk>',
  sep_token: '</s>',
  pad_token: '<pad>',
  cls_token: '<s>',
  mask_token: '<mask>',
};
const END_OF_TEXT = '<|endoftext|>';

const BERT: Family = {
  kind: 'WordPiece',
  names: {
    unk_token: '[UNK]',
    sep_token: '[SEP]',
    pad_token: '[PAD]',
    cls_token: '[CLS]',
    mask_token: '[MASK]',
  },
  steps: wordPieceSteps,
  frames: (idOf) => bertFrames(idOf('cls_token'), idOf('sep_token')),
  hasSegments: true,
};

const ROBERTA: Family = {
  kind: 'ByteLevel',
  names: ROBERTA_NAMES,
  steps: byteLevelSteps(GPT2_WORDS),
  frames: (idOf) => robertaFrames(idOf('cls_token'), idOf('sep_token')),
};

const QWEN2: Family = {
  kind: 'ByteLevel',
  names: { eos_token: END_OF_TEXT, unk_token: END_OF_TEXT, pad_token: END_OF_TEXT },
  steps: byteLevelSteps(QWEN2_WORDS, [{ type: 'NFC' }]),
};

/** By `tokenizer_class` without its ending, or by `model_type`, in lower case and with no hyphen. */
const FAMILIES: ReadonlyMap<string, Family> = new Map(
  Object.entries<Family>({
    bert: BERT,
    distilbert: { ...BERT, hasSegments: false },
    electra: BERT,
    mpnet: {
      ...ROBERTA,
      kind: 'WordPiece',
      names: { ...ROBERTA_NAMES, unk_token: '[UNK]' },
      steps: wordPieceSteps,
    },
    roberta: ROBERTA,
    xlmroberta: {
      kind: 'Unigram',
      names: ROBERTA_NAMES,
      steps: (config, stored) => ({
        normalizers: stored!.normalizers.filter(({ type }) => type === 'Precompiled'),
        preTokenizers: [
          SPACED_WORDS,
          metaspace(config.flag('add_prefix_space', true) ? 'always' : 'never'),
          markedWords('▁'),
        ],
        decoders: stored!.decoders,
      }),
      frames: (idOf) => robertaFrames(idOf('bos_token'), idOf('eos_token')),
    },
    gpt2: {
      kind: 'ByteLevel',
      names: { bos_token: END_OF_TEXT, eos_token: END_OF_TEXT, unk_token: END_OF_TEXT },
      steps: byteLevelSteps(GPT2_WORDS),
    },
    qwen2: QWEN2,
    qwen3: QWEN2,
    llama: {
      kind: 'ByteFallback',
      names: { bos_token: '<s>', eos_token: '</s>', unk_token: '<unk>' },
      steps(config) {
        const addsSpace = config.flag('add_prefix_space', true);
        const scheme = config.flag('legacy', false) ? 'always' : 'first';
        const preTokenizers = [metaspace(addsSpace ? scheme : 'never')];
        return { normalizers: [], preTokenizers, decoders: sentencePieceDecoders(addsSpace) };
      },
    },
  }),
);

// These find words with Python code of their own, whatever the files say.
const UNSUPPORTED = ['bertjapanese', 'bertweet', 'phobert', 'roformer'];

/** The family that a file names under a key, or nothing if tokenizer.json says it all. */
export function familyOf(settings: Settings, key: string): Family | undefined {
  const name = settings
    .text(key, '')
    .replace(/Tokenizer(Fast)?$|-/g, '')
    .toLowerCase();
  if (UNSUPPORTED.includes(name)) throw settings.unsupported(key);
  // The type `llama` has vocabularies of every kind, and so no class.
  return key === 'model_type' && name === 'llama' ? undefined : FAMILIES.get(name);
}

// A GGUF only names the way in which its byte-level BPE splits a text into words. These are llama.cpp's names.
import { GPT2_WORDS, QWEN2_WORDS } from './steps.js';

export interface WordRules {
  /** Each splits the words that the one before it left. */
  readonly patterns: readonly string[];
  /** Whether a word that is in the vocabulary is one token, whatever the merges would make of it. */
  readonly ignoresMerges?: boolean;
  /** Whether a text starts with the BOS token, if the file does not say. */
  readonly addsStart?: boolean;
}

const UPPER = String.raw`[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]`;
const LOWER = String.raw`[\p{Ll}\p{Lm}\p{Lo}\p{M}]`;
const LEAD = String.raw`[^\r\n\p{L}\p{N}]?`;
const TEKKEN_WORDS = String.raw`${LEAD}${UPPER}*${LOWER}+|${LEAD}${UPPER}+${LOWER}*|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
// As Qwen's, with numbers in threes.
const LLAMA3_WORDS = QWEN2_WORDS.replace(String.raw`|\p{N}|`, String.raw`|\p{N}{1,3}|`);

const RULES: readonly [names: string[], WordRules][] = [
  [['gpt-2', 'olmo', 'roberta-bpe'], { patterns: [GPT2_WORDS] }],
  [['smollm', 'starcoder', 'refact', 'minerva-7b'], { patterns: [String.raw`\p{N}`, GPT2_WORDS] }],
  [
    ['llama-bpe', 'llama3', 'llama-v3', 'falcon3', 'midm-2.0'],
    { patterns: [LLAMA3_WORDS], ignoresMerges: true, addsStart: true },
  ],
  [['smaug-bpe', 'dbrx'], { patterns: [LLAMA3_WORDS] }],
  [['qwen2', 'deepseek-r1-qwen', 'megrez'], { patterns: [QWEN2_WORDS] }],
  [['tekken', 'pixtral'], { patterns: [TEKKEN_WORDS], ignoresMerges: true, addsStart: true }],
  // Also for a file that names none.
  [['default'], { patterns: [String.raw`[\p{P}$+<=>^~|]+`, GPT2_WORDS, String.raw`\p{N}+`, '[0-9]{3}'] }],
];

export const WORD_RULES = Object.fromEntries(
  RULES.flatMap(([names, rules]) => names.map((name) => [name, rules])),
);

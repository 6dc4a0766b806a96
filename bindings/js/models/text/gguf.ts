// Reads the vocabulary in a GGUF as llama.cpp does.
import type { FileProperty } from '../../index.js';
import { ggufSettings, type Settings } from '../settings.js';
import { idsOf, pairKey, ranksOf, type AddedToken, type Definition } from './definition.js';
import { bertFrames, plainFrames } from './frames.js';
import { WORD_RULES } from './gguf-words.js';
import { BERT_WORDS, BYTES, bertNormalizers, isolate, metaspace, sentencePieceDecoders } from './steps.js';

const TokenType = { normal: 1, unknown: 2, control: 3, userDefined: 4, unused: 5 };

// Converters seldom mark every token that ends a reply, so llama.cpp also knows them by their text.
const END_TEXTS = new Set(
  `</s> <eos> [EOS] <EOT> _<EOT> [EOT] <|eot|> <|eot_id|> <|eom_id|> <|im_end|> <|ifm|im_end|> <|end|> <|endoftext|>
  <|end_of_text|> <end_of_turn> <end_of_utterance> <turn|> <|tool_response> <｜end▁of▁sentence｜> <|return|> <|call|>
  <|calls|> <|flush|> [e~[ <|fim_pad|> <fim-pad> <fim_pad> <PAD> [PAD] <|fim_repo|> <|repo_name|> <fim-repo> <REPO>
  <reponame> <|file_sep|>`.split(/\s+/),
);
const END_KEYS = ['eot', 'eom', 'fim_pad', 'fim_rep', 'fim_sep'];

const key = (name: string) => `tokenizer.ggml.${name}`;

/** The properties under `tokenizer.ggml`. */
class StoredVocabulary {
  readonly tokens: readonly string[];
  readonly types: ArrayLike<number> | undefined;

  constructor(readonly settings: Settings) {
    this.tokens = this.texts('tokens');
    this.types = this.numbers('token_type');
  }

  texts(name: string): readonly string[] {
    if (!this.settings.has(key(name))) throw this.settings.error('FORMAT', `has no ${key(name)}`);
    const list = this.settings.get(key(name));
    // An empty list may have any type.
    if (ArrayBuffer.isView(list) && list.byteLength === 0) return [];
    if (Array.isArray(list) && list.every((item) => typeof item === 'string')) return list;
    throw this.settings.error('FORMAT', `has ${key(name)} that are not strings`);
  }

  numbers(name: string): ArrayLike<number> | undefined {
    const list = this.settings.get(key(name)) as ArrayLike<number> | undefined;
    if (list === undefined || (typeof list[0] === 'number' && list.length >= this.tokens.length)) return list;
    throw this.settings.error('FORMAT', `does not have a number for each token in ${key(name)}`);
  }

  flag(name: string, otherwise: boolean): boolean {
    return this.settings.flag(key(name), otherwise);
  }

  /** The token with a role, such as `bos`. Converters write -1 or 2^32 - 1 for none. */
  findId(role: string, otherwise?: number): number | undefined {
    const ids = [this.settings.get(key(`${role}_token_id`)), otherwise];
    return ids.find((id): id is number => typeof id === 'number' && id in this.tokens);
  }

  id(role: string, otherwise?: number): number {
    const id = this.findId(role, otherwise);
    if (id === undefined) throw this.settings.error('FORMAT', `has no valid ${key(`${role}_token_id`)}`);
    return id;
  }

  /** The frames of a language model, and the token that starts its chats. */
  framing(addsStart: boolean, defaults: Roles) {
    const start = this.flag('add_bos_token', addsStart) ? this.id('bos', defaults.bos) : undefined;
    const end = this.flag('add_eos_token', false) ? this.id('eos', defaults.eos) : undefined;
    return { frames: plainFrames(start, end), chatStart: start, defaults };
  }
}

/** The ids that llama.cpp takes if the file has none. */
type Roles = Partial<Record<'bos' | 'eos' | 'unknown', number>>;

type Algorithm = Omit<Definition, 'label' | 'added' | 'stopTokens' | 'templates' | 'named'> & {
  defaults: Roles;
};

function byteLevel(stored: StoredVocabulary): Algorithm {
  const { settings, tokens } = stored;
  const rules =
    settings.get(key('pre')) === '' ? WORD_RULES.default : settings.choice(key('pre'), WORD_RULES, 'default');
  const model = { type: 'BPE', ignore_merges: rules.ignoresMerges };
  return {
    vocabulary: { model, ids: idsOf(tokens), ranks: ranksOf(stored.texts('merges')) },
    normalizers: [],
    preTokenizers: [...rules.patterns.map(isolate), BYTES],
    decoders: [BYTES],
    ...stored.framing(rules.addsStart ?? false, {}),
  };
}

/** SentencePiece joins any two neighbours that make a token, that of the highest score first. */
function ranksByScore(
  ids: ReadonlyMap<string, number>,
  scores: ArrayLike<number> | undefined,
): Map<string, number> {
  const scoreOf = (id: number) => scores?.[id] ?? 0;
  const descending = [...new Set(Array.from(ids.values(), scoreOf))].sort((a, b) => b - a);
  const rankOf = new Map(descending.map((score, rank) => [score, rank]));
  const ranks = new Map<string, number>();
  // Merging starts from characters, even those that are no token.
  const canOccur = (part: string) => ids.has(part) || /^.$/su.test(part);
  for (const [token, id] of ids) {
    for (let i = 1; i < token.length; i++) {
      const [left, right] = [token.slice(0, i), token.slice(i)];
      if (canOccur(left) && canOccur(right)) ranks.set(pairKey(left, right), rankOf.get(scoreOf(id))!);
    }
  }
  return ranks;
}

function sentencePiece(stored: StoredVocabulary): Algorithm {
  const ids = idsOf(stored.tokens);
  const addsSpace = stored.flag('add_space_prefix', true);
  const model = { type: 'BPE', byte_fallback: true, unk_token: stored.tokens[stored.id('unknown', 0)] };
  return {
    vocabulary: { model, ids, ranks: ranksByScore(ids, stored.numbers('scores')) },
    normalizers: [],
    // After a special token, llama.cpp adds a space even to one that the template wrote. Models were trained with one.
    preTokenizers: [metaspace(addsSpace ? 'always' : 'never')],
    doublesFirstSpace: addsSpace,
    decoders: sentencePieceDecoders(addsSpace),
    ...stored.framing(true, { bos: 1, eos: 2, unknown: 0 }),
  };
}

function wordPiece(stored: StoredVocabulary): Algorithm {
  // The converter marks the start of a word, where BERT marks the rest.
  const tokens = stored.tokens.map((token) => (token.startsWith('▁') ? token.slice(1) : `##${token}`));
  const model = {
    type: 'WordPiece',
    unk_token: tokens[stored.id('unknown', 100)],
    continuing_subword_prefix: '##',
  };
  const lowercase = stored.flag('normalizer.lowercase', true);
  const start = stored.findId('cls') ?? stored.id('bos', 101);
  return {
    vocabulary: { model, ids: idsOf(tokens) },
    normalizers: bertNormalizers(lowercase, stored.flag('normalizer.strip_accents', lowercase)),
    preTokenizers: [BERT_WORDS],
    decoders: [{ type: 'WordPiece', prefix: '##' }],
    // The key has this spelling.
    frames: bertFrames(start, stored.id('seperator', 102)),
    defaults: {},
  };
}

function readTemplates(settings: Settings): Map<string, string> {
  const keys = { default: 'tokenizer.chat_template', tool_use: 'tokenizer.chat_template.tool_use' };
  const present = Object.entries(keys).filter(([, property]) => settings.has(property));
  return new Map(present.map(([name, property]) => [name, settings.text(property)]));
}

export function ggufDefinition(
  op: string,
  label: string,
  properties: ReadonlyMap<string, FileProperty>,
): Definition {
  const settings = ggufSettings(op, label, properties);
  const read = settings.choice(key('model'), { gpt2: byteLevel, llama: sentencePiece, bert: wordPiece });
  const stored = new StoredVocabulary(settings);
  const { defaults, ...algorithm } = read(stored);

  const end = stored.findId('eos', defaults.eos);
  const stops = new Set(
    [end, ...END_KEYS.map((role) => stored.findId(role))].filter((id) => id !== undefined),
  );
  const added: AddedToken[] = [];
  const unused: number[] = [];
  stored.tokens.forEach((content, id) => {
    const type = stored.types?.[id] ?? TokenType.normal;
    const ends = END_TEXTS.has(content);
    // Old files give such tokens the normal type. But in Qwen's vocabulary, `</s>` is just HTML.
    const isControl =
      type === TokenType.control ||
      type === TokenType.unknown ||
      (ends && (content !== '</s>' || id === end));
    if (ends) stops.add(id);
    if (type === TokenType.unused) unused.push(id);
    if (content !== '' && (isControl || type === TokenType.userDefined))
      added.push({ id, content, special: isControl, normalized: false });
  });

  const roles = {
    bos_token: stored.findId('bos', defaults.bos),
    eos_token: end,
    unk_token: stored.findId('unknown', defaults.unknown),
    pad_token: stored.findId('padding'),
  };
  const named = Object.entries(roles).flatMap(([name, id]) =>
    id === undefined ? [] : [[name, stored.tokens[id]] as const],
  );
  return {
    label,
    ...algorithm,
    added,
    unused,
    stopTokens: [...stops],
    templates: readTemplates(settings),
    named: Object.fromEntries(named),
  };
}

// A folder's vocabulary: from tokenizer.json, or from the files that came before it.
import { TensorError } from '../../index.js';
import { quote } from '../../io/text.js';
import { findSettings, type Settings } from '../settings.js';
import type { ModelFolder } from '../sources/folder.js';
import { idsOf, ranksOf, type Vocabulary } from './definition.js';
import type { Family } from './families.js';
import { checkId } from './frames.js';

const isText = (value: unknown) => typeof value === 'string';

function readIds(vocab: Settings): Map<string, number> {
  const ids = new Map<string, number>();
  for (const token of Object.keys(vocab.values)) ids.set(token, checkId(vocab, vocab.values[token]));
  if (ids.size === 0) throw vocab.error('FORMAT', 'has no tokens');
  return ids;
}

function checkUnknown(place: Settings, ids: Vocabulary['ids'], token: string): string {
  if (ids.has(token)) return token;
  throw place.error('FORMAT', `has the unk_token ${quote(token)}, which is not in the vocabulary`);
}

function readWordPiece(model: Settings): Vocabulary {
  const ids = readIds(model.section('vocab'));
  const options = {
    unk_token: checkUnknown(model, ids, model.text('unk_token')),
    continuing_subword_prefix: model.text('continuing_subword_prefix', '##'),
    max_input_chars_per_word: model.size('max_input_chars_per_word', 100),
  };
  return { model: { type: 'WordPiece', ...options }, ids };
}

function readBpe(model: Settings): Vocabulary {
  model.require({ dropout: 0, continuing_subword_prefix: '', end_of_word_suffix: '' });
  const ids = readIds(model.section('vocab'));
  const merges = model.list('merges');
  if (
    !merges.every(
      (merge) => isText(merge) || (Array.isArray(merge) && merge.length === 2 && merge.every(isText)),
    )
  ) {
    throw model.error('FORMAT', 'has a merge that is not a pair of tokens');
  }
  // Many byte-level files name an unknown token that they lack, and never need.
  const unknown = model.text('unk_token', '');
  const options = {
    unk_token: ids.has(unknown) ? unknown : undefined,
    fuse_unk: model.flag('fuse_unk', false),
    byte_fallback: model.flag('byte_fallback', false),
    ignore_merges: model.flag('ignore_merges', false),
  };
  return { model: { type: 'BPE', ...options }, ids, ranks: ranksOf(merges as string[]) };
}

function readUnigram(model: Settings): Vocabulary {
  model.require({ byte_fallback: false });
  const entries = model.list('vocab');
  const ids = new Map<string, number>();
  const scores = new Float64Array(entries.length);
  entries.forEach((entry, id) => {
    if (!Array.isArray(entry) || !isText(entry[0]) || !Number.isFinite(entry[1])) {
      throw model.error('FORMAT', 'has an entry in vocab that is not a token and its score');
    }
    ids.set(entry[0], id);
    scores[id] = entry[1] as number;
  });
  const unknown = checkId(model, model.number('unk_id'));
  if (unknown >= entries.length)
    throw model.error('FORMAT', `has unk_id ${unknown}, which is not in the vocabulary`);
  return { model: { type: 'Unigram', unk_id: unknown }, ids, scores };
}

export function readVocabulary(file: Settings): Vocabulary {
  if (!file.has('model')) throw file.error('FORMAT', 'has no model');
  const model = file.section('model');
  // Old files do not state the type.
  const evident = model.has('merges') ? 'BPE' : Array.isArray(model.get('vocab')) ? 'Unigram' : 'WordPiece';
  return model.choice(
    'type',
    { WordPiece: readWordPiece, BPE: readBpe, Unigram: readUnigram },
    evident,
  )(model);
}

function linesOf(text: string): string[] {
  return text.replace(/\r?\n$/, '').split(/\r?\n/);
}

/** From vocab.txt, or vocab.json and merges.txt, which say nothing of how to split a text: the family must. */
export async function readPlainVocabulary(
  config: Settings,
  folder: ModelFolder,
  family: Family | undefined,
  unknown: string,
): Promise<Vocabulary> {
  const { op } = config;
  if (family?.kind === 'WordPiece') {
    const text = await folder.text('vocab.txt');
    if (text !== undefined) {
      const ids = idsOf(linesOf(text).map((line) => line.trimEnd()));
      const options = { unk_token: checkUnknown(config, ids, unknown), continuing_subword_prefix: '##' };
      return { model: { type: 'WordPiece', ...options }, ids };
    }
  } else if (family?.kind === 'ByteLevel') {
    const vocab = await findSettings(op, folder, 'vocab.json');
    const text = vocab && (await folder.text('merges.txt'));
    if (vocab && text !== undefined) {
      const merges = linesOf(text).filter((line) => !line.startsWith('#version'));
      return { model: { type: 'BPE' }, ids: readIds(vocab), ranks: ranksOf(merges) };
    }
  }
  const other = (await folder.list())?.find((path) =>
    /^([^/]*\.model|tekken\.json|vocab\.(txt|json))$/.test(path),
  );
  const advice = 'write one in Python, with AutoTokenizer.from_pretrained(folder).save_pretrained(folder)';
  if (other === undefined)
    throw new TensorError('IO', `${op}: ${folder.label} has no tokenizer.json; ${advice}`);
  const lack = `has no tokenizer.json, and halftensor cannot build this tokenizer from ${quote(other)}`;
  throw new TensorError('ARGUMENT', `${op}: ${folder.label} ${lack}; ${advice}`);
}

// Reads a folder's tokenizer as transformers' AutoTokenizer does.
import { Settings, findSettings, readSettings } from '../settings.js';
import type { ModelFolder } from '../sources/folder.js';
import { readAddedTokens, readNames } from './added-tokens.js';
import type { Definition, Vocabulary } from './definition.js';
import { familyOf, type Family, type Steps } from './families.js';
import { plainFrames, readFrames, withoutSegments } from './frames.js';
import { BYTES, restateSteps } from './steps.js';
import { readPlainVocabulary, readVocabulary } from './vocabulary.js';

// A tokenizer with no limit states 1e30.
const MAX_STATED_LENGTH = 2 ** 31;

async function readFamily(config: Settings, folder: ModelFolder): Promise<Family | undefined> {
  if (config.has('tokenizer_class')) return familyOf(config, 'tokenizer_class');
  const model = await readSettings(config.op, folder, 'config.json');
  return familyOf(model, model.has('tokenizer_class') ? 'tokenizer_class' : 'model_type');
}

function kindOf({ model }: Vocabulary, { preTokenizers }: Steps): string {
  if (preTokenizers.includes(BYTES)) return 'ByteLevel';
  return model.byte_fallback ? 'ByteFallback' : model.type;
}

async function readTemplates(config: Settings, folder: ModelFolder): Promise<Map<string, string>> {
  const stored = (await folder.text('chat_template.jinja')) ?? config.get('chat_template') ?? [];
  if (typeof stored === 'string') return new Map([['default', stored]]);
  return new Map(
    config.list('chat_template').map((values) => {
      const entry = new Settings(config.op, config.place, { chat_template: values }).section('chat_template');
      return [entry.text('name'), entry.text('template')];
    }),
  );
}

export async function folderDefinition(op: string, folder: ModelFolder): Promise<Definition> {
  const stated = await readSettings(op, folder, 'tokenizer_config.json');
  stated.require({ split_special_tokens: false });
  // `added_tokens_decoder` took the place of these two files.
  const findOldFile = (path: string) =>
    stated.has('added_tokens_decoder') ? undefined : findSettings(op, folder, path);
  const specials = await findOldFile('special_tokens_map.json');
  const listed = await findOldFile('added_tokens.json');
  const templates = await readTemplates(stated, folder);
  let family = await readFamily(stated, folder);

  const file = await findSettings(op, folder, 'tokenizer.json');
  const stored = file && { vocabulary: readVocabulary(file), steps: restateSteps(file) };
  if (stored && family?.kind !== kindOf(stored.vocabulary, stored.steps)) family = undefined;
  const config = new Settings(op, stated.place, { ...family?.names, ...stated.values, ...specials?.values });
  const named = readNames(config);
  const vocabulary =
    stored?.vocabulary ?? (await readPlainVocabulary(config, folder, family, named.unk_token ?? ''));
  const added = readAddedTokens(config, listed, file, vocabulary);

  const findId = (name: string) => added.get(named[name])?.id;
  const idOf = (name: string) => {
    const id = findId(name);
    if (id === undefined) throw config.error('FORMAT', `has no ${name}`);
    return id;
  };
  // Beside a tokenizer.json, transformers ignores `add_bos_token` and `add_eos_token`.
  const optional = (name: string) => (config.flag(`add_${name}`, false) ? findId(name) : undefined);
  const frames =
    family?.frames?.(idOf) ??
    (file ? readFrames(file) : plainFrames(optional('bos_token'), optional('eos_token')));
  const hasSegments = config.has('model_input_names')
    ? config.list('model_input_names').includes('token_type_ids')
    : family?.hasSegments;
  const storedSide = file?.section('truncation').text('direction', 'Right').toLowerCase();
  const length = config.number('model_max_length', config.number('max_len', MAX_STATED_LENGTH));
  const end = findId('eos_token');

  return {
    label: folder.label,
    vocabulary,
    added: [...added.values()],
    ...(family?.steps(config, stored?.steps) ?? stored!.steps),
    frames: hasSegments ? frames : withoutSegments(frames),
    cutsStart: config.choice('truncation_side', { left: true, right: false }, storedSide ?? 'right'),
    maxTokens: length >= 1 && length < MAX_STATED_LENGTH ? Math.floor(length) : undefined,
    stopTokens: end === undefined ? [] : [end],
    templates,
    named,
  };
}

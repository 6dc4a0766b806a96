// The tokens that a folder's files add to the vocabulary, or give a name to.
import { isOptions } from '../../core/checks.js';
import { Settings } from '../settings.js';
import type { AddedToken, Vocabulary } from './definition.js';
import { checkId } from './frames.js';

/** A token is its text, or an object with that as `content`. */
function tokenSettings({ op, place }: Settings, value: unknown): Settings {
  return new Settings(op, place, { token: typeof value === 'string' ? { content: value } : value }).section(
    'token',
  );
}

/** The values of `bos_token` and its like. Other keys have that ending too, such as `add_bos_token`. */
function namedTokens(config: Settings): [string, Settings][] {
  const extra = config.get('extra_special_tokens');
  return Object.entries({ ...config.values, ...(isOptions(extra) ? extra : {}) })
    .filter(([key, value]) => key.endsWith('_token') && (typeof value === 'string' || isOptions(value)))
    .map(([key, value]) => [key, tokenSettings(config, value)]);
}

export function readNames(config: Settings): Record<string, string> {
  return Object.fromEntries(namedTokens(config).map(([key, token]) => [key, token.text('content')]));
}

/**
 * Each source in turn overrides those before it, as in transformers. A named token that none has is added too.
 * @param listed added_tokens.json
 * @param file tokenizer.json
 */
export function readAddedTokens(
  config: Settings,
  listed: Settings | undefined,
  file: Settings | undefined,
  { ids }: Vocabulary,
): Map<string, AddedToken> {
  const added = new Map<string, AddedToken>();
  const lists = ['additional_special_tokens', 'extra_special_tokens'].map((key) => config.get(key));
  const unnamed = lists
    .filter(Array.isArray)
    .flatMap((list: unknown[]) => list.map((value) => tokenSettings(config, value)));
  const named = namedTokens(config).map(([, token]) => token);
  const specials = [...named, ...unnamed];
  const textsOf = (tokens: Settings[]) => new Set(tokens.map((token) => token.text('content')));
  const [namedTexts, specialTexts] = [textsOf(named), textsOf(specials)];

  function add(token: Settings, id: unknown, isSpecial = token.flag('special', false)): void {
    token.require({ single_word: false });
    const content = token.text('content');
    if (content === '') return;
    added.set(content, {
      id: checkId(token, id),
      content,
      special: isSpecial || namedTexts.has(content),
      normalized: token.flag('normalized', !isSpecial),
      lstrip: token.flag('lstrip', false),
      rstrip: token.flag('rstrip', false),
    });
  }

  for (const [text, id] of Object.entries(listed?.values ?? {}))
    add(tokenSettings(listed!, text), id, specialTexts.has(text));
  for (const value of file?.list('added_tokens') ?? []) {
    const token = tokenSettings(file!, value);
    add(token, token.get('id'));
  }
  for (const [id, value] of Object.entries(config.section('added_tokens_decoder').values)) {
    add(tokenSettings(config, value), Number(id));
  }
  let nextId = [...added.values()].reduce((next, { id }) => Math.max(next, id + 1), ids.size);
  for (const token of specials) {
    const content = token.text('content');
    if (content !== '' && !added.has(content)) add(token, ids.get(content) ?? nextId++, true);
  }
  return added;
}

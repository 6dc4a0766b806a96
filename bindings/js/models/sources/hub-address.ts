// The ways in which people write down a model on huggingface.co.
import { unescaped } from '../../io/paths.js';

export const HUB = 'https://huggingface.co';

export interface HubAddress {
  /** As `owner/name`. */
  readonly name: string;
  readonly revision?: string;
  /** The model's folder in the repository, with a final slash, or empty. */
  readonly folder: string;
  readonly gguf?: string;
}

/** The hub's own rule for each half of a name. */
const isHalf = (half: string): boolean => /^\w([\w.-]{0,94}\w)?$/.test(half) && !/\.\.|--/.test(half);

export function isHubName(text: string): boolean {
  const halves = text.split('/');
  return halves.length === 2 && halves.every(isHalf);
}

const PAGE =
  /^([^/]+\/[^/]+)(?:\/(tree|blob|resolve|raw)\/(refs\/(?:pr|convert)\/[^/]+|[^/]+)(?:\/(.*?))?)?\/?$/;

/** What the address of a model's page, or of a folder or a file in it, stands for. */
export function parseHubUrl(location: string, endpoint: string): HubAddress | undefined {
  const bare = location.trim().replace(/[?#][^]*/, '');
  const isMirror = bare.startsWith(`${endpoint}/`) && endpoint !== HUB;
  const rest = isMirror
    ? bare.slice(endpoint.length + 1)
    : /^(?:https?:\/\/)?(?:www\.)?(?:huggingface|hf)\.co\/(.*)/i.exec(bare)?.[1];
  const [, name, view, revision, path = ''] = PAGE.exec(rest ?? '') ?? [];
  // A mirror's host may serve other folders too.
  if (!name || !isHubName(name) || (isMirror && !view)) return undefined;
  const parts = path ? path.split('/').map(unescaped) : [];
  const isFile = view !== 'tree' && /\.(gguf|json|safetensors|bin|md)$/i.test(path);
  const file = isFile ? parts.pop()! : '';
  const folder = parts.map((part) => `${part}/`).join('');
  const address = { name, revision: revision && unescaped(revision) };
  return /\.gguf$/i.test(file) ? { ...address, folder: '', gguf: folder + file } : { ...address, folder };
}

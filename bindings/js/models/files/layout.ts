// Finds a model among a folder's files: in the layout of transformers, or in one GGUF of llama.cpp.
import { isOptions } from '../../core/checks.js';
import { TensorError, type TensorFile } from '../../index.js';
import { listNames, quote } from '../../io/text.js';
import { findSettings, ggufSettings, readJson, Settings } from '../settings.js';
import type { ModelFolder } from '../sources/folder.js';
import { ggufTokenizer, readTokenizer, type Tokenizer, type TokenizerOptions } from '../text/index.js';

/** A step of a sentence-transformers model. */
export interface Module {
  /** Such as `Pooling`. Another package's class keeps its full name. */
  readonly type: string;
  readonly folder: ModelFolder;
}

export interface FoundModel {
  readonly label: string;
  /** Whether names and settings are those of llama.cpp, rather than of transformers. */
  readonly isLlamaCpp: boolean;
  /** config.json, or the properties of llama.cpp's file. */
  readonly config: Settings;
  /** Such as `bert` or `llama`. */
  readonly architecture: string;
  readonly root: ModelFolder;
  /** Where config.json is. */
  readonly folder: ModelFolder;
  /** What follows the network, if this is a sentence-transformers folder. */
  readonly modules: readonly Module[] | undefined;
  tokenizer(options?: TokenizerOptions): Promise<Tokenizer>;
  /** Downloads them, if need be. */
  weights(): Promise<TensorFile>;
}

const WEIGHT_FILES = ['model.safetensors', 'model.safetensors.index.json', 'model.gguf'];

const FOLDER_NEEDS = 'A folder needs config.json, tokenizer.json and model.safetensors, or one .gguf file';

function subfolder(folder: ModelFolder, path: string): ModelFolder {
  if (path === '') return folder;
  const prefix = `${path.replace(/\/$/, '')}/`;
  return {
    label: `${quote(path)} in ${folder.label}`,
    gguf: undefined,
    list: async () =>
      (await folder.list())
        ?.filter((file) => file.startsWith(prefix))
        .map((file) => file.slice(prefix.length)),
    text: (file) => folder.text(prefix + file),
    open: (file) => folder.open(prefix + file),
  };
}

async function readModules(op: string, root: ModelFolder): Promise<Module[] | undefined> {
  const place = `modules.json of ${root.label}`;
  const list = await readJson(op, root, 'modules.json');
  if (list === undefined) return undefined;
  if (!Array.isArray(list) || list.length === 0 || !list.every(isOptions)) {
    throw new TensorError('FORMAT', `${op}: ${place} must hold a list of modules`);
  }
  const modules = list.map((values) => {
    const module = new Settings(op, `a module in ${place}`, values as Record<string, unknown>);
    // The classes have moved within their package from version to version.
    const type = module.text('type').replace(/^sentence_transformers\.(.*\.)?/, '');
    return { type, folder: subfolder(root, module.text('path')) };
  });
  if (modules[0].type === 'Transformer') return modules;
  throw unsupportedModule(op, root.label, modules[0]);
}

export function unsupportedModule(op: string, label: string, { type }: Module): TensorError {
  const text = `modules.json of ${label} has a ${quote(type)} module, which is not supported there`;
  return new TensorError('ARGUMENT', `${op}: ${text}`);
}

/** The weights that lie in a folder under one of the usual names. */
export async function openWeights(op: string, folder: ModelFolder): Promise<TensorFile> {
  for (const name of WEIGHT_FILES) {
    const file = await folder.open(name);
    if (file) return file;
  }
  const isPickled = (await folder.list())?.some((path) => /^pytorch_model.*\.bin$/.test(path));
  const advice = isPickled ? '; pytorch_model.bin is not read, so save the model again as safetensors' : '';
  throw new TensorError('IO', `${op}: ${folder.label} has none of ${WEIGHT_FILES.join(', ')}${advice}`);
}

/** The one GGUF of a folder that has no config.json. */
async function loneGguf(op: string, root: ModelFolder): Promise<string> {
  const paths = (await root.list()) ?? ['model.gguf'];
  // Not a later part of a split set, nor the picture encoder that goes with some models.
  const choices = paths.filter(
    (path) => /\.gguf$/i.test(path) && !/-(?!00001)\d{5}-of-\d{5}\.|mmproj/.test(path),
  );
  if (choices.length === 1) return choices[0];
  if (choices.length === 0) throw noConfig(op, root);
  const text = `${root.label} has ${choices.length} GGUF files, so choose one with { file }`;
  throw new TensorError('ARGUMENT', `${op}: ${text}: ${listNames(choices)}`);
}

function noConfig(op: string, folder: ModelFolder): TensorError {
  return new TensorError('IO', `${op}: ${folder.label} has no config.json. ${FOLDER_NEEDS}`);
}

/** Nothing, if the GGUF holds only tensors, as one that `halftensor convert` wrote does. */
function llamaCppModel(op: string, root: ModelFolder, file: TensorFile): FoundModel | undefined {
  const { label } = root;
  const { properties } = file;
  if (!properties.has('general.architecture')) return undefined;
  const config = ggufSettings(op, label, properties);
  return {
    label,
    isLlamaCpp: true,
    config,
    architecture: config.text('general.architecture'),
    root,
    folder: root,
    modules: undefined,
    tokenizer: async () => ggufTokenizer(op, label, properties),
    weights: async () => file,
  };
}

export async function findModel(op: string, root: ModelFolder): Promise<FoundModel> {
  let gguf = root.gguf === undefined ? undefined : await root.open(root.gguf);
  if (root.gguf !== undefined && !gguf)
    throw new TensorError('IO', `${op}: ${root.label} has no ${quote(root.gguf)}`);
  const named = gguf && llamaCppModel(op, root, gguf);
  if (named) return named;

  const [first, ...modules] = (await readModules(op, root)) ?? [];
  const folder = first?.folder ?? root;
  const [config, adapter] = await Promise.all(
    ['config.json', 'adapter_config.json'].map((name) => findSettings(op, folder, name)),
  );
  if (adapter)
    throw adapter.error('ARGUMENT', 'asks for an adapter, which is not supported; merge it into the weights');
  if (!config) {
    gguf ??= await root.open(await loneGguf(op, root));
    if (!gguf) throw noConfig(op, folder);
    const lone = llamaCppModel(op, root, gguf);
    if (lone) return lone;
    const text = 'holds tensors but no settings; give a folder that also has config.json and tokenizer.json';
    throw new TensorError('ARGUMENT', `${op}: ${root.label} ${text}`);
  }
  if (config.has('quantization_config')) {
    throw config.unsupported('quantization_config', 'load the plain model with { weights }, or a GGUF of it');
  }
  return {
    label: root.label,
    isLlamaCpp: false,
    config,
    architecture: config.text('model_type'),
    root,
    folder,
    modules: first && modules,
    tokenizer: (options) => readTokenizer(op, folder, options),
    weights: async () => gguf ?? openWeights(op, folder),
  };
}

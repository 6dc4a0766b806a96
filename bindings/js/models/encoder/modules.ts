// The modules of a sentence-transformers folder that follow the network: a pooling, and then changes of its vectors.
import { openWeights, unsupportedModule } from '../files/layout.js';
import { ACTIVATIONS, dense, layerNorm, type Transform } from '../layers.js';
import type { Loading } from '../model.js';
import { findSettings, readSettings, type Settings } from '../settings.js';
import type { ModelFolder } from '../sources/folder.js';
import { TensorError } from '../../index.js';
import { llamaCppPooling, type Pooling, poolingBy, readPooling } from './pooling.js';

export interface Modules {
  readonly pooling: Pooling;
  /** Each takes and gives `[texts, size]`. */
  readonly transforms: readonly Transform[];
  /** The size of the last one's vectors. */
  readonly dimensions: number;
}

const TANH = 'torch.nn.modules.activation.Tanh';

const TORCH_ACTIVATIONS: Readonly<Record<string, Transform>> = {
  'torch.nn.modules.linear.Identity': (x) => x,
  [TANH]: (x) => x.tanh(),
  'torch.nn.modules.activation.Sigmoid': (x) => x.sigmoid(),
  'torch.nn.modules.activation.ReLU': ACTIVATIONS.relu,
  'torch.nn.modules.activation.GELU': ACTIVATIONS.gelu,
  'torch.nn.modules.activation.SiLU': ACTIVATIONS.silu,
};

const ON_VECTORS = { module_input_name: 'sentence_embedding', module_output_name: 'sentence_embedding' };

async function configOf(op: string, folder: ModelFolder): Promise<Settings> {
  const config = await findSettings(op, folder, 'config.json');
  if (config) return config;
  throw new TensorError('IO', `${op}: ${folder.label} has no config.json, though modules.json lists it`);
}

async function weighted(loading: Loading, folder: ModelFolder) {
  return loading.checkpoint(await openWeights(loading.op, folder), folder.label);
}

type ModuleReader = (
  loading: Loading,
  folder: ModelFolder,
  size: number,
) => Promise<[Transform, size: number]>;

const READERS: Readonly<Record<string, ModuleReader>> = {
  async Dense(loading, folder, size) {
    const config = await configOf(loading.op, folder);
    config.require({ ...ON_VECTORS, use_residual: false });
    const outputs = config.size('out_features');
    const activation = config.choice('activation_function', TORCH_ACTIVATIONS, TANH);
    const checkpoint = await weighted(loading, folder);
    const linear = dense(checkpoint, 'linear', [outputs, size], {
      bias: config.flag('bias', true),
      precise: true,
    });
    checkpoint.refuseUnused();
    return [(x) => activation(linear(x)), outputs];
  },
  async LayerNorm(loading, folder, size) {
    const checkpoint = await weighted(loading, folder);
    const norm = layerNorm(checkpoint, 'norm', size, 1e-5);
    checkpoint.refuseUnused();
    return [norm, size];
  },
  async Normalize({ op }, folder, size) {
    (await readSettings(op, folder, 'config.json')).require(ON_VECTORS);
    return [(x) => x.normalize(), size];
  },
  Dropout: async (_, __, size) => [(x) => x, size],
};

/** @param width The size of a token's state. */
export async function readModules(loading: Loading, width: number): Promise<Modules> {
  const { op, files } = loading;
  const [first, ...rest] = files.modules ?? [];
  if (!first) {
    const pooling = files.isLlamaCpp ? llamaCppPooling(files.config) : poolingBy('mean');
    return { pooling, transforms: [], dimensions: width };
  }
  if (first.type !== 'Pooling') throw unsupportedModule(op, files.label, first);
  const pooling = readPooling(await configOf(op, first.folder));
  const transforms = [];
  let dimensions = width * pooling.modes.length;
  for (const module of rest) {
    if (!Object.hasOwn(READERS, module.type)) throw unsupportedModule(op, files.label, module);
    const [transform, size] = await READERS[module.type](loading, module.folder, dimensions);
    transforms.push(transform);
    dimensions = size;
  }
  return { pooling, transforms, dimensions };
}

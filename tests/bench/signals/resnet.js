// The example's ResNet-18 against the same weights in onnxruntime-web, which folds the norms and the ReLUs itself.
import * as ht from 'halftensor';
import { readModelFiles } from 'halftensor/models';
import { ResNet } from '../../../examples/networks/resnet.js';
import { modelRunner, windowAttributes } from '../peers/onnxruntime.js';
import { timeInTurns } from '../timing.js';

const MODEL = 'timm/resnet18.a1_in1k';

async function readWeights(files) {
  const file = await files.open('model.safetensors');
  const weights = new Map();
  for (const [name, { shape, dtype }] of file.entries) {
    if (dtype !== 'float32') continue;
    const tensor = await file.read(name);
    weights.set(name, { name, shape, data: tensor.toTypedArray(), isWeight: true });
    tensor.dispose();
  }
  return weights;
}

function graphOf(weights) {
  const nodes = [];
  const add = (operator, inputs, attributes) => {
    const outputs = [`value${nodes.length}`];
    nodes.push({ operator, inputs, attributes, outputs });
    return outputs[0];
  };
  const layer = (x, conv, norm, stride) => {
    const size = weights.get(`${conv}.weight`).shape[3];
    const y = add('Conv', [x, `${conv}.weight`], windowAttributes({ size, stride, padding: size >> 1 }));
    return add('BatchNormalization', [
      y,
      ...['weight', 'bias', 'running_mean', 'running_var'].map((part) => `${norm}.${part}`),
    ]);
  };
  let x = add('Relu', [layer('pixels', 'conv1', 'bn1', 2)]);
  x = add('MaxPool', [x], windowAttributes({ size: 3, stride: 2, padding: 1 }));
  for (const block of [1, 2, 3, 4].flatMap((stage) => [`layer${stage}.0`, `layer${stage}.1`])) {
    const stride = weights.has(`${block}.downsample.0.weight`) ? 2 : 1;
    const y = add('Relu', [layer(x, `${block}.conv1`, `${block}.bn1`, stride)]);
    const shortcut = stride === 1 ? x : layer(x, `${block}.downsample.0`, `${block}.downsample.1`, 2);
    x = add('Relu', [add('Add', [layer(y, `${block}.conv2`, `${block}.bn2`, 1), shortcut])]);
  }
  const features = add('Flatten', [add('GlobalAveragePool', [x])]);
  return [
    ...nodes,
    { operator: 'Gemm', inputs: [features, 'fc.weight', 'fc.bias'], attributes: { transB: 1 } },
  ];
}

export async function raceResNet(name, target) {
  const wayOfModel = await modelRunner();
  const weights = await readModelFiles(MODEL, readWeights);
  const pixels = ht.randn([1, 3, 224, 224], { seed: 1 });
  const fed = { name: 'pixels', shape: pixels.shape, data: pixels.toTypedArray() };
  const peer = await wayOfModel(graphOf(weights), [fed, ...weights.values()]);
  const model = await ResNet.load(MODEL);
  const ours = () => ht.scope(() => model.logits(pixels).toTypedArray());
  const theirs = peer.read(await peer.run());
  // Our weights are rounded to float16.
  if (ours().some((logit, i) => !(Math.abs(logit - theirs[i]) < 0.02)))
    throw new Error(`onnxruntime-web disagrees on ${name}`);
  const [time, peerTime] = await timeInTurns([ours, peer.run]);
  await peer.close();
  for (const owned of [model, pixels]) owned.dispose();
  return { name, target, time, peers: [{ peer: 'onnxruntime-web', time: peerTime }] };
}

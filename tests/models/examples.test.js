// The example networks with their real weights, against timm and transformers in float32.
import * as ht from 'halftensor';
import { ResNet } from '../../examples/networks/resnet.js';
import { Whisper } from '../../examples/networks/whisper.js';
import { expectedOf, logitErrors, recording, spectrogramError } from '../support/example-networks.js';
import { LONG, report } from './support.js';

await ht.init();
const [RESNET, WHISPER] = ['timm/resnet18.a1_in1k', 'openai/whisper-tiny'];
const { [RESNET]: seen, [WHISPER]: heard } = expectedOf('real');

// Pillow rounds its filter otherwise than PyTorch does, which moves a few pixels by one level.
test.each([
  ['float32', 1e-4, 0.02],
  ['float16', 0.02, 0.04],
])(
  "ResNet-18 in %s gives PyTorch's logits, from the file on",
  async (dtype, limit, limitWithPillow) => {
    const model = await ResNet.load(RESNET, { dtype });
    const { logits, withPillow } = await logitErrors(model, seen);
    model.dispose();
    report(
      `ResNet-18 in ${dtype}, largest error`,
      `${logits.toPrecision(2)}; against Pillow's resizing, ${withPillow.toPrecision(2)}`,
    );
    expect(logits).toBeLessThan(limit);
    expect(withPillow).toBeLessThan(limitWithPillow);
  },
  LONG,
);

test.each([
  ['float32', ['english', 'spanish', 'long']],
  ['float16', ['english', 'spanish', 'long']],
  ['q8_0', ['english']],
  ['q4_0', ['english']],
])(
  "Whisper in %s gives transformers' language and tokens for %j",
  async (weights, names) => {
    const model = await Whisper.load(WHISPER, { weights });
    report(`Whisper in ${weights}`, `${(model.numBytes / 1e6).toFixed(0)} MB`);
    for (const name of names) {
      const sound = await recording(name, heard.repeats);
      expect(spectrogramError(model, sound, heard[name])).toBeLessThan(1e-4);
      expect([...model.transcribe(...sound)]).toEqual(heard[name].pieces);
    }
    model.dispose();
  },
  LONG,
);

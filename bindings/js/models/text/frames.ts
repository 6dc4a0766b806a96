// The special tokens that go around a text or a pair of texts.
import { Settings } from '../settings.js';
import type { Frame, Frames } from './definition.js';
import { listSteps } from './steps.js';
import type { EncoderInput } from './tokenizer.js';

function inSegment(segment: number, ...parts: (Frame[number][0] | undefined)[]): Frame {
  return parts.filter((part) => part !== undefined).map((part) => [part, segment]);
}

/** Each text between its own start and end tokens, if there are any. */
export function plainFrames(start?: number, end?: number): Frames {
  const single = inSegment(0, start, 'first', end);
  return { single, pair: [...single, ...inSegment(1, start, 'second', end)] };
}

export function bertFrames(start: number, end: number): Frames {
  const { single } = plainFrames(start, end);
  return { single, pair: [...single, ...inSegment(1, 'second', end)] };
}

export function robertaFrames(start: number, end: number): Frames {
  const { single } = plainFrames(start, end);
  return { single, pair: [...single, ...inSegment(0, end, 'second', end)] };
}

export function withoutSegments({ single, pair }: Frames): Frames {
  const flatten = (frame: Frame) => inSegment(0, ...frame.map(([part]) => part));
  return { single: flatten(single), pair: flatten(pair) };
}

export function checkId(place: Settings, id: unknown): number {
  if (Number.isInteger(id) && (id as number) >= 0 && (id as number) < 2 ** 31) return id as number;
  throw place.error('FORMAT', 'has a token id that is not an integer of 0 or more');
}

function templateFrame(step: Settings, key: string): Frame {
  return step.list(key).flatMap((values) => {
    const item = new Settings(step.op, step.place, { [key]: values }).section(key);
    const part = item.section(item.has('Sequence') ? 'Sequence' : 'SpecialToken');
    const segment = part.number('type_id');
    if (item.has('Sequence')) return inSegment(segment, part.text('id') === 'A' ? 'first' : 'second');
    const ids = step.section('special_tokens').section(part.text('id')).list('ids');
    return inSegment(segment, ...ids.map((id) => checkId(step, id)));
  });
}

const idUnder = (step: Settings, key: string) => checkId(step, step.list(key)[1]);

const POST_PROCESSORS: Readonly<Record<string, (step: Settings) => Frames | undefined>> = {
  BertProcessing: (step) => bertFrames(idUnder(step, 'cls'), idUnder(step, 'sep')),
  // It only moves offsets.
  ByteLevel: () => undefined,
  RobertaProcessing: (step) => robertaFrames(idUnder(step, 'cls'), idUnder(step, 'sep')),
  TemplateProcessing: (step) => ({
    single: templateFrame(step, 'single'),
    pair: templateFrame(step, 'pair'),
  }),
};

/** The frames that a tokenizer.json gives. */
export function readFrames(file: Settings): Frames {
  const steps = listSteps(file, 'post_processor', 'processors');
  const frames = steps.flatMap((step) => step.choice('type', POST_PROCESSORS)(step) ?? []);
  if (frames.length > 1) throw file.unsupported('post_processor', 'only one of a sequence may add tokens');
  return frames[0] ?? plainFrames();
}

export function fillFrame(
  frame: Frame,
  first: readonly number[],
  second: readonly number[] = [],
): EncoderInput {
  const input: EncoderInput = { ids: [], types: [] };
  for (const [part, segment] of frame) {
    for (const id of typeof part === 'number' ? [part] : { first, second }[part]) {
      input.ids.push(id);
      input.types.push(segment);
    }
  }
  return input;
}

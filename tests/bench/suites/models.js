// The entry `halftensor/models` on real models, which the first run downloads. Usage: node models.js [PATTERN]
import { raceInBrowser } from '../models/browser.js';
import { raceDecoder } from '../models/decoder.js';
import { compareDownloads } from '../models/download.js';
import { raceEncoder } from '../models/encoder.js';
import { measureMemory } from '../models/memory.js';

const PARTS = {
  encoder: raceEncoder,
  decoder: raceDecoder,
  wllama: raceInBrowser,
  memory: measureMemory,
  download: compareDownloads,
};

const chosen = Object.keys(PARTS).filter((name) => new RegExp(process.argv[2] ?? '').test(name));
if (chosen.length === 0) throw new Error(`The parts of this suite are: ${Object.keys(PARTS).join(', ')}.`);
for (const name of chosen) await PARTS[name]();

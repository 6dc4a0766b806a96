// The models that the page downloads, and what it takes in their place.
import type { WeightType } from 'halftensor/models';

export interface ModelFacts {
  /** On huggingface.co. */
  name: string;
  title: string;
  download: string;
  kind: string;
  /** What a visitor's own model must be. */
  needs: string;
}

export const MODELS = {
  embedder: {
    name: 'sentence-transformers/all-MiniLM-L6-v2',
    title: 'MiniLM',
    download: '91 MB',
    kind: 'an embedding model',
    needs: 'the folder of a BERT or the like, with config.json, tokenizer.json and model.safetensors',
  },
  chat: {
    name: 'HuggingFaceTB/SmolLM2-135M-Instruct',
    title: 'SmolLM2-135M',
    download: '269 MB',
    kind: 'a chat model',
    needs:
      'a Llama, Qwen2 or Qwen3 that follows instructions: one GGUF file, or a folder with config.json, tokenizer.json and model.safetensors',
  },
  speech: {
    name: 'openai/whisper-tiny',
    title: 'Whisper tiny',
    download: '151 MB',
    kind: 'a speech model',
    needs: 'the folder of a Whisper, with its JSON files and model.safetensors',
  },
  picture: {
    name: 'timm/resnet18.a1_in1k',
    title: 'ResNet-18',
    download: '47 MB',
    kind: 'a picture model',
    needs: "the folder of one of timm's plain ResNets, with config.json and model.safetensors",
  },
} satisfies Record<string, ModelFacts>;

/** Every request names its model, so what the worker runs is always what the page shows. */
export interface ModelChoice {
  /** The visitor's own, if any. `id` tells one pick from the next. */
  picked?: { id: number; name: string; source: File | File[] };
  weights?: WeightType;
}

// Holds a part's model, and changes it when a request names another.
import { TensorError } from 'halftensor';
import type { ModelOptions, ModelSource } from 'halftensor/models';
import { explained } from '../shared/errors.js';
import { quote } from '../shared/format.js';
import type { ModelChoice, ModelFacts } from '../shared/models.js';
import { isOutOfMemory, type Job } from './job.js';

function explainFailure(error: unknown, facts: ModelFacts, { picked }: ModelChoice): unknown {
  if (isOutOfMemory(error)) return error;
  if (!picked)
    return explained(`${facts.title} could not be downloaded. Check your connection, and try again.`, error);
  const { code, cause } = error instanceof TensorError ? error : { code: 'ARGUMENT', cause: undefined };
  // The browser would not read a file, and the library says why.
  if (code === 'IO' && cause) return error;
  const problem =
    code === 'FORMAT' ? `is damaged, or is not ${facts.kind}` : `is not ${facts.kind} that this page can run`;
  return explained(`${quote(picked.name)} ${problem}. Choose ${facts.needs}.`, error);
}

export class ModelSlot<Model extends { dispose(): void }> {
  #held?: { key: string; model: Model };

  constructor(
    private readonly facts: ModelFacts,
    private readonly load: (source: ModelSource, options: ModelOptions) => Promise<Model>,
  ) {}

  async get(job: Job, choice: ModelChoice): Promise<Model> {
    const { picked, weights } = choice;
    const key = `${picked?.id} ${weights}`;
    if (this.#held?.key === key) return this.#held.model;
    // A phone may not have room for both.
    this.#held?.model.dispose();
    this.#held = undefined;
    job.report({ step: `Opening ${picked?.name ?? this.facts.title}` });
    const options = { ...(weights && { weights }), ...job.loadingModel() };
    const model = await this.load(picked?.source ?? this.facts.name, options).catch((error: unknown) => {
      throw explainFailure(error, this.facts, choice);
    });
    this.#held = { key, model };
    return model;
  }

  /** For a job that only loads. */
  readonly fill = async (job: Job, choice: ModelChoice): Promise<void> => void (await this.get(job, choice));
}

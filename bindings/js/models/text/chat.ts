import { Template } from '@huggingface/jinja';
import { TensorError } from '../../index.js';
import { quote } from '../../io/text.js';
import type { Definition } from './definition.js';
import type { ChatMessage } from './tokenizer.js';

/** Writes chats as text, as `apply_chat_template` does. A template is parsed at its first use, so a bad one stops only chats. */
export class ChatWriter {
  readonly #parsed = new Map<string, Template>();

  constructor(readonly definition: Pick<Definition, 'label' | 'templates' | 'named'>) {}

  write(op: string, messages: readonly ChatMessage[], variables: object): string {
    const { label, templates, named } = this.definition;
    const given = Object.fromEntries(Object.entries(variables).filter(([, value]) => value !== undefined));
    const values = {
      ...named,
      tools: null,
      documents: null,
      add_generation_prompt: true,
      ...given,
      messages,
    };
    const template = this.#template(
      op,
      values.tools !== null && templates.has('tool_use') ? 'tool_use' : 'default',
    );
    try {
      return template.render(values);
    } catch (cause) {
      const message = `${op}: the chat template of ${label} failed on these messages: ${reasonOf(cause)}`;
      throw new TensorError('ARGUMENT', message, { cause });
    }
  }

  #template(op: string, name: string): Template {
    const { label, templates } = this.definition;
    const source = templates.get(name);
    if (source === undefined) {
      const lack =
        templates.size > 0
          ? 'no chat template named "default"'
          : 'no chat template, so it may be a base model';
      const advice = 'pass text to continue in place of messages, or load a model that was tuned for chat';
      throw new TensorError('ARGUMENT', `${op}: ${label} has ${lack}; ${advice}`);
    }
    try {
      // Python's Jinja reads every line break as `\n`, and a checkout on Windows has others.
      if (!this.#parsed.has(name)) this.#parsed.set(name, new Template(source.replace(/\r\n?/g, '\n')));
      return this.#parsed.get(name)!;
    } catch (cause) {
      const advice = 'write the prompt yourself, and pass it as text';
      const message = `${op}: the chat template of ${label} cannot be parsed: ${reasonOf(cause)}; ${advice}`;
      throw new TensorError('FORMAT', message, { cause });
    }
  }
}

function reasonOf(error: unknown): string {
  return quote((error as Error).message);
}

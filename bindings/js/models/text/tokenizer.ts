/** One turn of a chat. */
export interface ChatMessage {
  /** Such as `'system'`, `'user'` or `'assistant'`. */
  role: string;
  content: string;
}

/** What an encoder reads. */
export interface EncoderInput {
  readonly ids: number[];
  /** Each token's segment: in BERT, 1 for the second text of a pair. */
  readonly types: number[];
}

/** Turns a reply's tokens into text, one at a time. */
export interface TextStream {
  /** What the token adds: nothing for a special token, or while a character is incomplete. */
  push(id: number): string;
  /** What was still held back. */
  end(): string;
}

/** A model's tokenizer and chat template, from a folder or a GGUF. `op` names the public call, for errors. */
export interface Tokenizer {
  /** The longest input, if the tokenizer's settings state one. */
  readonly maxTokens: number | undefined;
  /** The tokens that end a reply, as far as the tokenizer's settings or the GGUF name them. */
  readonly stopTokens: readonly number[];
  /**
   * A text's tokens, with the special ones that the tokenizer puts around it. If there are more than `limit`, the
   * list may stop at any length above that, so that a text which is far too long is refused quickly.
   */
  encode(op: string, text: string, limit?: number): number[];
  /** The same for one text or a pair, cut to `maxTokens` as transformers does: the longer text first. */
  encodeInput(op: string, first: string, second: string | undefined, maxTokens: number): EncoderInput;
  /** The tokens of a chat, up to where the assistant's reply begins. The template also sees `variables`. */
  encodeChat(op: string, messages: readonly ChatMessage[], variables: object, limit?: number): number[];
  /** Decodes what follows `prompt`. A token's text can depend on those before it, as a leading space does. */
  stream(prompt: readonly number[]): TextStream;
}

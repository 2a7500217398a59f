import { messageOf, UsageError } from "../conversation/index.js";
import { ChatFormat, type FormatOptions } from "./chat-format.js";
import { chooseTemplate, readTextModel, type TextModel } from "./choose-template.js";
import type { Encoder, Vocabulary } from "./encoder.js";
import { type Endings, endingsOf, throughEnding } from "./endings.js";
import { type Fitted, fit, fitTools } from "./fit.js";
import type { Dict } from "./jinja/values.js";
import { leftOut } from "./left-out.js";
import { ModelFiles } from "./model-files.js";
import { parentRows, type Turn, type WeightedRow } from "./rows.js";
import type { Chat, TemplateMessage } from "./template-values.js";
import { type Traits, traitsOf } from "./traits.js";

export interface RendererOptions extends FormatOptions {
  /** A folder, or an id on the Hugging Face Hub. */
  model: string;
  /** In place of the model's own: a Jinja file, a `tokenizer_config.json`, or `tools` for the one that we ship. */
  template?: string;
  /** A target whose prompt and reply come to more is dropped. */
  maxTokens?: number;
  signal?: AbortSignal;
}

export interface LostTarget {
  /** Its place in `messages`. */
  message: number;
  reason: "too-long" | "control-token-in-text" | "template";
  detail?: string;
}

export interface Rendered {
  /** Calls that were made at once are several turns, if the template takes one a turn. */
  turns: (Turn & { message: number })[];
  rows: WeightedRow[];
  lost: LostTarget[];
  /** How many calls are trained without the words beside them, for which the template has no place. */
  wordless: number;
}

/** Turns messages into tokens: the prompts that are served, and the rows that are trained on behind those same prompts. */
export class Renderer<V extends Vocabulary = Encoder> {
  readonly encoder: V;
  readonly format: ChatFormat;
  readonly traits: Traits;
  readonly endings: Endings;

  constructor(
    readonly template: string,
    { vocabulary, tokens }: TextModel & { vocabulary: V },
    readonly options: RendererOptions,
  ) {
    this.encoder = vocabulary;
    this.format = new ChatFormat(template, tokens, options);
    this.traits = traitsOf(this.format);
    this.endings = endingsOf(this.format, vocabulary);
  }

  /** A renderer for training, which refuses a template that a model could not learn from. */
  static async load(options: RendererOptions): Promise<Renderer> {
    const model = await readTextModel(new ModelFiles(options.model, options.signal));
    const template = chooseTemplate(model, options.template);
    if (template === undefined)
      throw new UsageError(`${options.model} has no chat template. Give one with --template.`);
    const renderer = new Renderer(template, model, options);
    if (renderer.encoder.addedTokensIn(renderer.endings.words).length === 0) {
      throw new UsageError(
        `The chat template ends a reply with no control token of ${options.model}, so the model could not learn to stop. Give one made for it with --template.`,
      );
    }
    return renderer;
  }

  /** What the template would drop of the chat, of all that using tools needs. */
  drops({ messages, tools }: Chat): "tools" | "tool calls" | undefined {
    if (!this.traits.schemas && tools?.length) return "tools";
    return !this.traits.calls && messages.some((message) => message.tool_calls?.length) ? "tool calls" : undefined;
  }

  /** The endings that are single tokens. */
  stopIds(): number[] {
    const encoded = [...new Set([this.endings.words, this.endings.calls])].map((text) => this.encoder.encode(text));
    return encoded.flatMap((ids) => (ids.length === 1 ? [...ids] : []));
  }

  /** The prompt for the next reply. */
  promptText(chat: Chat): string {
    this.#demandTools(chat);
    const history = this.format.history(fit(chat.messages, this.traits));
    return this.format.text(history, fitTools(chat.tools, this.traits), true);
  }

  prompt(chat: Chat): Int32Array {
    return this.encoder.encode(this.promptText(chat));
  }

  /** Rows for the assistant messages at `targets`, which are places in `chat.messages`. Together they are one parent. */
  render(chat: Chat, targets: readonly number[]): Rendered {
    this.#demandTools(chat);
    const stray = targets.find((at) => chat.messages[at]?.role !== "assistant");
    if (stray !== undefined) throw new UsageError(`message ${stray} is no assistant message, so no target`);
    const messages = fit(chat.messages, this.traits);
    const history = this.format.history(messages);
    const tools = fitTools(chat.tools, this.traits);
    const [wanted, unseen] = [new Set(targets), new Set(targets)];
    const turns: Rendered["turns"] = [];
    const lost: LostTarget[] = [];
    // Once a prompt is spoiled, so are all that follow.
    let spoiled: Omit<LostTarget, "message"> | undefined;
    let checked = 0;
    for (const [at, reply] of messages.entries()) {
      const control = this.#controlTokenIn(reply);
      if (control) spoiled ??= { reason: "control-token-in-text", detail: control };
      const message = reply.from;
      if (!wanted.has(message)) continue;
      unseen.delete(message);
      if (spoiled) {
        lost.push({ message, ...spoiled });
        continue;
      }
      try {
        const texts = this.#texts(history.slice(0, at), reply, tools);
        const missing = messages
          .slice(checked, at)
          .map((each) => leftOut(texts.prompt, each))
          .find(Boolean);
        checked = at;
        if (missing) spoiled = { reason: "template", detail: `it leaves ${missing} out of the prompt` };
        if (spoiled) throw new Error(spoiled.detail);
        // Apart, as in serving: together, a reply's first characters could merge with the prompt's last.
        const [prompt, completion] = [this.encoder.encode(texts.prompt), this.encoder.encode(texts.completion)];
        const fits = prompt.length + completion.length <= (this.options.maxTokens ?? Infinity);
        if (fits) turns.push({ message, prompt, completion });
        else lost.push({ message, reason: "too-long" });
      } catch (error) {
        lost.push({ message, reason: "template", detail: messageOf(error) });
      }
    }
    for (const message of unseen) lost.push({ message, reason: "template", detail: "a user must speak first" });
    const trained = [...new Set(turns.map(({ message }) => chat.messages[message]))];
    const spokenCalls = trained.filter((message) => message?.tool_calls?.length && message.content?.trim());
    return { turns, rows: parentRows(turns), lost, wordless: this.traits.wordsBesideCall ? 0 : spokenCalls.length };
  }

  #texts(history: Dict[], reply: Fitted, tools: Chat["tools"]): { prompt: string; completion: string } {
    const reasoning = this.options.thinking ? reply.reasoning : undefined;
    const { prompt, rest } = this.format.turn(history, { ...reply, reasoning }, tools);
    if (prompt === "") throw new Error("nothing comes before the reply");
    const isCrowded = !this.traits.parallelCalls && (reply.tool_calls?.length ?? 0) > 1;
    if (isCrowded) throw new Error("it takes one call a turn, and these have no results to stand between them");
    const completion = throughEnding(rest, reply, this.endings);
    const missing = leftOut(completion, reply);
    if (missing) throw new Error(`it leaves out ${missing}`);
    return { prompt, completion };
  }

  #controlTokenIn({ content, reasoning, tool_calls = [] }: TemplateMessage): string | undefined {
    const calls = tool_calls.flatMap((call) => [call.function.name, call.function.arguments]);
    const texts = [content, this.options.thinking ? reasoning : undefined, ...calls];
    return texts.map((text) => this.encoder.controlToken(text ?? "")).find(Boolean);
  }

  #demandTools(chat: Chat): void {
    const dropped = this.drops(chat);
    if (!dropped) return;
    const { model, template } = this.options;
    throw new UsageError(
      `The chat template ${template ?? `of ${model}`} drops ${dropped}, so the model would never see them. ` +
        "Give another with --template FILE, or --template tools to have them written into the text.",
    );
  }
}

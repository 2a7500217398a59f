import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { isObject, messageOf, sharedLength, tryParse, UsageError } from "../../conversation/index.js";
import type { TextModel } from "../../rendering/choose-template.js";
import type { PythonOptions } from "../python.js";
import type { Engine, Job, Sampled } from "./engine.js";
import { type GgufModel, loadLlamaCpp, type Sequence } from "./llama-cpp.js";

const USUAL_CONTEXT = 16_384;
/** Conversations whose keys and values are kept: enough for an agent, a user and a judge. */
const SLOTS = 3;
/** A prompt is read in pieces, between which an abort is noticed. */
const TOKENS_PER_PIECE = 128;
const MILLISECONDS_FOR_NEXT_TURN = 20;

function textModelOf(model: GgufModel): TextModel {
  const tokensIn = (text: string, kinds: ("control" | "userDefined")[]): string[] =>
    model
      .tokenize(text, true)
      .filter((token) => kinds.some((kind) => model.getTokenAttributes(token)[kind]))
      .map((token) => model.detokenize([token], true))
      .filter((token) => token.trim());
  return {
    template: model.fileInfo.metadata.tokenizer?.chat_template,
    tokens: { bos_token: model.tokens.bosString ?? "", eos_token: model.tokens.eosString ?? "" },
    vocabulary: {
      encode: (text) => Int32Array.from(model.tokenize(text, true)),
      decode: (ids) => model.detokenize(Array.from(ids), true),
      controlToken: (text) => tokensIn(text, ["control"])[0],
      addedTokensIn: (text) => tokensIn(text, ["control", "userDefined"]),
    },
  };
}

/** Moves to the front the slot that holds this conversation, or else the one that was used longest ago. */
function takeSlot(slots: Sequence[], prompt: number[]): Sequence {
  const reusable = slots.map(({ contextTokens: held }) => {
    const shared = sharedLength(held, prompt);
    return 2 * shared >= Math.min(held.length, prompt.length) ? shared : 0;
  });
  slots.unshift(...slots.splice(reusable.lastIndexOf(Math.max(...reusable)), 1));
  return slots[0] as Sequence;
}

/** One job at a time, the newest first: an episode then goes on while its prefix is still held. */
class NewestFirst {
  readonly #waiting: (() => Promise<void>)[] = [];
  working: Promise<void> | undefined;

  run<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
    return new Promise((resolve, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason));
      this.#waiting.push(async () => (signal.aborted ? undefined : work().then(resolve, reject)));
      this.working ??= this.#drain();
    });
  }

  async #drain(): Promise<void> {
    for (let next = this.#waiting.pop(); next; next = this.#waiting.pop()) {
      await next();
      await sleep(MILLISECONDS_FOR_NEXT_TURN);
    }
    this.working = undefined;
  }
}

/** Runs a GGUF file in this process. */
export async function startGgufEngine(
  path: string,
  wanted: number | undefined,
  options: PythonOptions,
): Promise<Engine> {
  const library = await loadLlamaCpp(options);
  const threads = Number(process.env.OMP_NUM_THREADS) || availableParallelism();
  const llama = await library.getLlama({ build: "never", logLevel: "error", maxThreads: threads });
  const { model, context } = await load().catch(async (error) => {
    await llama.dispose();
    throw new UsageError(`Cannot load ${path}: ${messageOf(error)}`);
  });
  const slots = Array.from({ length: SLOTS }, () => context.getSequence());
  const queue = new NewestFirst();

  async function load() {
    const model = await llama.loadModel({ modelPath: path });
    const contextSize = wanted ?? { max: Math.min(USUAL_CONTEXT, model.trainContextSize) };
    return { model, context: await model.createContext({ contextSize, sequences: SLOTS }) };
  }

  async function heldTo(schema: object): Promise<unknown> {
    // Its grammars know a choice only as `oneOf`.
    const grammar = await llama.createGrammarForJsonSchema(
      JSON.parse(JSON.stringify(schema).replaceAll('"anyOf":', '"oneOf":')),
    );
    return new library.LlamaGrammarEvaluationState({ model, grammar });
  }

  async function sample({ prompt, stops, schema, maxTokens, ...sampling }: Job, signal: AbortSignal): Promise<Sampled> {
    const slot = takeSlot(slots, prompt);
    // The last token is always computed, for its logits.
    await slot.adaptStateToTokens(prompt.slice(0, -1), false);
    const unread = prompt.slice(slot.nextTokenIndex);
    while (unread.length > TOKENS_PER_PIECE && !signal.aborted) {
      await slot.evaluateWithoutGeneratingNewTokens(unread.splice(0, TOKENS_PER_PIECE));
    }
    signal.throwIfAborted();
    const grammarEvaluationState = schema && (await heldTo(schema));
    const completion: number[] = [];
    for await (const token of slot.evaluate(unread, {
      ...sampling,
      topK: 0,
      grammarEvaluationState,
      yieldEogToken: true,
    })) {
      completion.push(token);
      if (stops.some((stop) => sharedLength(stop, completion.slice(-stop.length)) === stop.length)) break;
      // After its object, the library's grammar allows blank lines without end.
      if (schema && isObject(tryParse(model.detokenize(completion, true)))) break;
      if (completion.length >= maxTokens || signal.aborted) return { completion, finish: "length" };
    }
    return { completion, finish: "stop" };
  }

  return {
    text: textModelOf(model),
    endIds: [...model.iterateAllTokens()].filter((token) => model.isEogToken(token)),
    // One place stays free, or the library would drop the start of a full context.
    context: Math.min(context.contextSize, wanted ?? Infinity) - 1,
    holdsToSchema: true,
    sample: (job, signal) => queue.run(() => sample(job, signal), signal),
    async close() {
      await queue.working;
      await llama.dispose();
    },
  };
}

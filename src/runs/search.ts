// Search by words, as a person reads them: whatever the letter case, the accents, or the escapes of JSON.
import type { Conversation, Message } from "../conversation/index.js";

/** It keeps no text of its own, only where each word stands. */
export const SEARCH_SCHEMA = `CREATE VIRTUAL TABLE IF NOT EXISTS search
  USING fts5(words, content='', contentless_delete=1, tokenize='unicode61 remove_diacritics 2');`;

export type Span = [start: number, end: number];

const ESCAPE = /\\(?:u[\da-f]{4}|[nrt"\\/])/gi;
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
/** Digits are a word of their own, so that 2378156 finds W2378156. So is each sign of a script with no spaces. */
const OWN_WORD = new RegExp(String.raw`\d+|[${UNSPACED}]`, "gu");
const WORD = new RegExp(String.raw`\d+|[${UNSPACED}]|(?:(?![\d${UNSPACED}])[\p{L}\p{N}\p{M}])+`, "gu");
/** A shorter last word is not taken for the start of a longer one, as it would start too many. */
const LEAST_PREFIX = 3;

const characterOf = (escaped: string): string =>
  /^\\u/i.test(escaped) ? String.fromCharCode(Number.parseInt(escaped.slice(2), 16)) : " ";
/** Letters that people type without their marks, and that Unicode does not take apart. */
const PLAIN_LETTERS: Record<string, string> = { ß: "ss", ł: "l", ø: "o", đ: "d", ı: "i", æ: "ae", œ: "oe", ς: "σ" };
const MARKED = new RegExp(`[\\u0300-\\u036f${Object.keys(PLAIN_LETTERS).join("")}]`, "g");
const folded = (text: string): string =>
  text
    .toLowerCase()
    .normalize("NFD")
    .replace(MARKED, (letter) => PLAIN_LETTERS[letter] ?? "")
    .normalize();

/** What a page shows of a message. Only calls and results are JSON. */
export function textsOf(message: Message): { text: string; isJson: boolean }[] {
  const own = message.role === "assistant" ? message.reasoning : message.role === "user" ? message.thought : undefined;
  const calls = "tool_calls" in message ? (message.tool_calls ?? []) : [];
  return [
    { text: message.content ?? "", isJson: message.role === "tool" },
    ...calls.map(({ function: call }) => ({ text: `${call.name} ${call.arguments}`, isJson: true })),
    ...(own ? [{ text: own, isJson: false }] : []),
  ];
}

/** All but the system prompt, which most conversations share. */
export function searchedText(id: string, conversation: Conversation | undefined): string {
  const { messages = [], task } = conversation ?? {};
  const texts = messages.flatMap((message, at) => (at === 0 && message.role === "system" ? [] : textsOf(message)));
  const readable = texts.map(({ text, isJson }) => (isJson ? text.replace(ESCAPE, characterOf) : text));
  return [id, task?.goal ?? "", ...readable].join("\n");
}

export const indexedWords = (text: string): string => folded(text).replace(OWN_WORD, " $& ");

/** A text's words with their places in it. */
function placedWords(text: string, isJson: boolean): { word: string; span: Span }[] {
  const places: number[] = [];
  let readable = "";
  for (const { 0: part, index } of text.matchAll(isJson ? new RegExp(`${ESCAPE.source}|.`, "gis") : /./gs)) {
    places.push(index);
    readable += part.length > 1 ? characterOf(part) : part;
  }
  return [...readable.matchAll(WORD)].map(({ 0: word, index }) => ({
    word: folded(word),
    span: [places[index] ?? 0, places[index + word.length] ?? text.length],
  }));
}

/** Every term must occur. A term is what stands between spaces, or in double quotes, and its words stay together. */
export class Query {
  readonly #terms: { words: string[]; isOpen: boolean }[];

  constructor(readonly text: string) {
    this.#terms = (text.match(/"[^"]*"|[^\s"]+/g) ?? []).flatMap((term) => {
      const words = folded(term).match(WORD) ?? [];
      const isOpen = !term.startsWith('"') && (words.at(-1)?.length ?? 0) >= LEAST_PREFIX;
      return words.length > 0 ? [{ words, isOpen }] : [];
    });
  }

  /** For the index. Undefined if it has only signs, such as an emoji, which are then looked for as they stand. */
  get expression(): string | undefined {
    return this.#terms.map(({ words, isOpen }) => `"${words.join(" ")}"${isOpen ? "*" : ""}`).join(" ") || undefined;
  }

  /** For each term, where it stands in a text. */
  #found(text: string, isJson: boolean): Span[][] {
    if (this.#terms.length === 0) {
      const start = text.indexOf(this.text.trim());
      return [start < 0 ? [] : [[start, start + this.text.trim().length]]];
    }
    const placed = placedWords(text, isJson);
    return this.#terms.map(({ words: wanted, isOpen }) => {
      const fits = (word: string | undefined, at: number): boolean =>
        word === wanted[at] || (isOpen && at === wanted.length - 1 && word?.startsWith(wanted[at] ?? "") === true);
      return placed.flatMap(({ span: [start] }, first): Span[] =>
        wanted.every((_, at) => fits(placed[first + at]?.word, at))
          ? [[start, placed[first + wanted.length - 1]?.span[1] ?? start]]
          : [],
      );
    });
  }

  spansIn(text: string, isJson: boolean): Span[] {
    return this.#found(text, isJson)
      .flat()
      .sort((a, b) => a[0] - b[0]);
  }

  matches(searched: string): boolean {
    return this.#found(searched, false).every((spans) => spans.length > 0);
  }
}

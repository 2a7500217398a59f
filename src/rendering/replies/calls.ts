// A call's name and arguments as JSON text. What is broken stays broken, so that the model is told of its mistake.
import { childrenOf, isObject, literalAt, type Tool, tryParse } from "../../conversation/index.js";
import type { Grammar } from "./grammar.js";

export interface WrittenCall {
  name: string;
  arguments: string;
}

/** A call that was written as one JSON object. Undefined if it names no tool. */
export function callInObject(text: string, members: Grammar["members"]): WrittenCall | undefined {
  const value = tryParse(text);
  const keys = [members.arguments, "arguments", "parameters"];
  if (isObject(value)) {
    const name = value[members.name];
    const given = childrenOf(text).find(([key]) => keys.includes(String(key)))?.[1] ?? "{}";
    return typeof name === "string"
      ? { name, arguments: given.startsWith('"') ? JSON.parse(given) : given }
      : undefined;
  }
  const name = new RegExp(`"${members.name}"\\s*:\\s*"([^"\\\\]+)"`).exec(text)?.[1];
  if (name === undefined) return undefined;
  const opening = new RegExp(`"(?:${keys.join("|")})"\\s*:\\s*`).exec(text);
  const rest = opening ? text.slice(opening.index + opening[0].length).replace(/\}$/, "") : text;
  return { name, arguments: tryParse(rest) === undefined ? rest : text };
}

/** The JSON types that a schema allows. */
function typesOf(schema: unknown): unknown[] {
  if (!isObject(schema)) return [];
  const choices = [schema.anyOf, schema.oneOf, schema.allOf].flat().flatMap(typesOf);
  const listed = Array.isArray(schema.enum) ? schema.enum.map((each) => (each === null ? "null" : typeof each)) : [];
  return [schema.type ?? [], choices, listed].flat();
}

/** Where a template writes text and numbers alike, only the schema tells `10001` from `"10001"`. */
export function bareValue(text: string, key: string, tool: Tool | undefined): string {
  // A template that writes calls as XML marks text that holds XML's own signs.
  const marked = /^<!\[CDATA\[(.*)\]\]>$/s.exec(text)?.[1];
  if (marked !== undefined) return JSON.stringify(marked);
  const schema = tryParse(tool?.parameters ?? "");
  const types = typesOf(isObject(schema) && isObject(schema.properties) ? schema.properties[key] : undefined);
  const literal = literalAt(text, 0);
  const json = literal && text.slice(literal.end).trim() === "" ? literal.json : undefined;
  const isNull = json === "null" && types.includes("null");
  return json === undefined || (types.includes("string") && !isNull) ? JSON.stringify(text) : json;
}

// `--user` given several times. An agent that passes with only one simulator has fitted that simulator.

import { modelName } from "../../models/address.js";
import type { ChatFunction } from "../../models/given.js";
import type { ModelSpec } from "../../models/model.js";
import { appendText, chatModel } from "../../runs/settings/kinds.js";
import type { Kind } from "../../runs/settings/schema.js";

export const SCRIPTED = "scripted";

export const isModel = (spec: ModelSpec | undefined): spec is ModelSpec => spec !== undefined && spec !== SCRIPTED;

export type Panel = ModelSpec | readonly ModelSpec[];
type GivenUser = ModelSpec | ChatFunction;

export const usersOf = (panel: Panel = SCRIPTED): ModelSpec[] => [panel].flat();
export const hasModel = (panel: Panel | undefined): boolean => usersOf(panel).some(isModel);
export const hasScripted = (panel: Panel | undefined): boolean => !usersOf(panel).every(isModel);

/** A name for each user. Those that share one, as unnamed functions do, are numbered. */
export function userNames(panel: Panel | undefined): string[] {
  const names = usersOf(panel).map((user) => modelName(user));
  return names.map((name, at) => (names.indexOf(name) < at ? `${name} (${at + 1})` : name));
}

export const panelName = (panel: Panel | undefined): string => userNames(panel).join(", ");

export const userPanel: Kind<GivenUser | readonly GivenUser[], Panel> = {
  ...chatModel,
  expected: `${chatModel.expected}, or a list of those`,
  accepts: (value) => [value].flat().length > 0 && [value].flat().every(chatModel.accepts),
  normalise: (given) => [...new Set([given].flat())].map(chatModel.normalise),
  fromText: appendText,
  record: (panel, all) =>
    usersOf(panel)
      .map((user) => chatModel.record?.(user, all))
      .join(", "),
};

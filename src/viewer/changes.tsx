import type { VNode } from "preact";
import { isObject } from "../conversation/index.js";
import type { Score } from "../environments/environment.js";

type Row = [pointer: string, expected: string, actual: string];

const shown = (value: unknown): string => JSON.stringify(value) ?? "absent";

/** The innermost places at which two values differ. */
function differences(pointer: string, expected: unknown, actual: unknown): Row[] {
  const isOneKind = [Array.isArray, isObject].some((is) => is(expected) && is(actual));
  if (!isOneKind) return shown(expected) === shown(actual) ? [] : [[pointer, shown(expected), shown(actual)]];
  const [before, after] = [expected, actual].map((side) => new Map(Object.entries(side as object)));
  const keys = new Set([...(before?.keys() ?? []), ...(after?.keys() ?? [])]);
  return [...keys].flatMap((key) => differences(`${pointer}/${key}`, before?.get(key), after?.get(key)));
}

/** The changes of state that a task expected, beside those that were made. */
export function Changes({ changes }: { changes: NonNullable<Score["changes"]> }): VNode {
  const [expected, actual] = [changes.expected, changes.actual].map(
    (side) => new Map(side.map((each) => [each.pointer, each])),
  );
  const rows = [...new Set([...(expected?.keys() ?? []), ...(actual?.keys() ?? [])])].flatMap((pointer): Row[] => {
    const sides = [expected?.get(pointer), actual?.get(pointer)];
    const [due = "", made = ""] = sides.map((change) =>
      change ? (JSON.stringify(change.value) ?? "removed") : "unchanged",
    );
    const inside = sides.every((change) => change?.value) ? differences(pointer, sides[0]?.value, sides[1]?.value) : [];
    return inside.length > 0 ? inside : [[pointer, due, made]];
  });
  if (rows.length === 0) return <p class="faint">No change of state was expected, and none was made.</p>;
  return (
    <table class="card changes">
      <tr>
        {["State", "Expected", "Actual"].map((name) => (
          <th scope="col">{name}</th>
        ))}
      </tr>
      {rows.map((row) => (
        <tr class={row[1] === row[2] ? "good" : "bad"}>
          {row.map((cell) => (
            <td class="code">{cell}</td>
          ))}
        </tr>
      ))}
    </table>
  );
}

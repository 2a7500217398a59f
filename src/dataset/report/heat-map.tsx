import type { VNode } from "preact";
import { count, printable } from "../../conversation/index.js";
import type { CoverageTable } from "../../structure/coverage.js";
import { byAccess } from "../audit/inferred.js";

type Situation = CoverageTable["situations"][number];
type Row = CoverageTable["rows"][number];

const MEANINGS: Record<Situation, string> = {
  ask: "asks for a missing value",
  chain: "uses a result that needed an earlier one",
  choose: "picks among candidates",
  derive: "computes a value",
  recall: "uses a value from far back",
  recover: "acts after an error",
  guide: "has the user act on their side",
  revise: "follows a changed request",
  confirm: "writes after a go-ahead",
  decline: "refuses, or has no fitting tool",
  handoff: "passes the user on",
  parallel: "makes several calls at once",
  "follow-up": "builds on its own write",
  plain: "none of these",
};

const MAX_ROWS = 150;

/** How many tool and situation pairs can occur, and how many of them reach the depth. */
export function supportOf({ rows, depth }: CoverageTable): { pairs: number; supported: number } {
  const cells = rows.flatMap((row) => row.cells).filter((cell) => cell !== null);
  return { pairs: cells.length, supported: cells.filter((cell) => cell >= depth).length };
}

const brief = (support: number): string => (support < 10_000 ? String(support) : `${Math.floor(support / 1000)}k`);

function shade(support: number, depth: number): string {
  if (support === 0) return "unseen";
  if (support < depth) return "thin";
  return support < 4 * depth ? "enough" : "plenty";
}

type Link = (tool: string, situation: string) => string;

function ToolRow({ row, table, link }: { row: Row; table: CoverageTable; link?: Link }): VNode {
  const name = printable(row.tool);
  return (
    <tr>
      <th scope="row" title={name}>
        <code>{name}</code>
      </th>
      {row.cells.map((support, column) =>
        support === null ? (
          <td class="never" />
        ) : (
          <td class={shade(support, table.depth)} title={`${name}, ${table.situations[column]}`}>
            {link ? <a href={link(row.tool, table.situations[column] ?? "")}>{brief(support)}</a> : brief(support)}
          </td>
        ),
      )}
    </tr>
  );
}

function Key({ depth }: { depth: number }): VNode {
  const entries = [
    ["unseen", "gap: never seen"],
    ...(depth > 1 ? [["thin", `gap: under ${depth}`]] : []),
    ["enough", `${depth} or more`],
    ["plenty", `${4 * depth} or more`],
    ["never", "cannot occur"],
  ];
  return (
    <ul class="key">
      {entries.map(([look, text]) => (
        <li key={look}>
          <span class={`swatch ${look}`} /> {text}
        </li>
      ))}
    </ul>
  );
}

/** Support for each tool in each situation, with the gaps in a warm colour. */
export function HeatMap({
  table,
  glossary = true,
  link,
}: {
  table: CoverageTable;
  glossary?: boolean;
  link?: Link;
}): VNode {
  const total = (row: Row): number => row.cells.reduce<number>((sum, cell) => sum + (cell ?? 0), 0);
  const busiest = new Set(table.rows.toSorted((a, b) => total(b) - total(a)).slice(0, MAX_ROWS));
  const rows = table.rows.filter((row) => busiest.has(row));
  const header = table.situations.map((situation) => (
    <th key={situation} scope="col" title={MEANINGS[situation]}>
      {situation}
    </th>
  ));
  return (
    <div class="card heat">
      <Key depth={table.depth} />
      <div class="scroll">
        <table>
          {byAccess(rows).map(([access, group]) => (
            <tbody key={access}>
              <tr class="columns">
                <th scope="rowgroup">{access} tools</th>
                {header}
              </tr>
              {group.map((row) => (
                <ToolRow key={row.tool} row={row} table={table} link={link} />
              ))}
            </tbody>
          ))}
        </table>
      </div>
      {table.rows.length > MAX_ROWS && (
        <p class="faint">
          The {MAX_ROWS} most used of {count(table.rows.length)} tools.
        </p>
      )}
      <ul class="glossary">
        {(glossary ? table.situations : []).map((situation) => (
          <li key={situation}>
            <b>{situation}</b> <span class="faint">{MEANINGS[situation]}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}

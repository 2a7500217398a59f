import { createHash, hash } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import * as zod from "zod";
import { z } from "zod";
import { ACCESSES, isObject, messageOf, UsageError } from "../../conversation/index.js";
import { type Domain, defineDomain, ToolError } from "./define.js";

const code = z.custom((value) => typeof value === "function", "must be a function");
const SHAPE = z.object({
  name: z.string().min(1),
  policy: z.string(),
  policyWordings: z.array(z.string()).optional(),
  today: z.iso.date().optional(),
  state: code,
  customers: code,
  tools: z.record(
    z.string().regex(/^[\w-]{1,64}$/),
    z.object({
      description: z.string(),
      access: z.enum(ACCESSES),
      input: z.instanceof(z.ZodObject, { error: "must be a z.object(…) of zod 4" }),
      user: z.object({ cue: z.instanceof(RegExp) }).optional(),
      run: code,
    }),
    "must be a function that returns the tools by name",
  ),
  identify: code,
  facts: z.record(z.string().regex(/^[A-Za-z]\w*$/), z.object({ label: z.string().min(1) })),
  workflows: z
    .record(
      z.string(),
      z.object({ wants: z.array(z.string()).min(1), says: z.array(z.string()).optional(), cases: code, serve: code }),
    )
    .refine((workflows) => Object.keys(workflows).length > 0, "there must be at least one"),
});

/** A domain from a `.ts` or `.js` file, which may import `groundgym` and `zod` wherever it lies. */
export async function loadDomain(path: string): Promise<Domain> {
  if (!existsSync(path)) throw new UsageError(`No such domain file: ${path}`);
  const { createJiti } = await import("jiti");
  const virtualModules = { groundgym: { defineDomain, ToolError }, zod };
  let domain: unknown;
  try {
    domain = await createJiti(import.meta.url, { virtualModules, fsCache: false }).import(resolve(path), {
      default: true,
    });
  } catch (error) {
    throw new UsageError(`Cannot load ${path}: ${messageOf(error)}`, { cause: error });
  }
  if (!isObject(domain) || !domain.name)
    throw new UsageError(`${path} must "export default defineDomain({ name: …, … })"`);
  return checkedDomain(domain, path);
}

/** `where` says where the domain came from, for the error. */
export function checkedDomain(domain: object, where: string): Domain {
  const [issue] = SHAPE.safeParse(domain).error?.issues ?? [];
  if (issue) throw new UsageError(`${where}, ${issue.path.join(".")}: ${issue.message}`);
  return domain as Domain;
}

/** A hash of a domain's file, and of the files that it names by relative paths, as its imports are. */
export function sourceOfFile(path: string): string {
  const digest = createHash("sha256");
  const files = new Set([resolve(path)]);
  for (const file of files) {
    const text = readFileSync(file, "utf8");
    digest.update(text.replaceAll("\r\n", "\n"));
    for (const [, , name = ""] of text.matchAll(/\b(?:from|import|require)\s*\(?\s*(["'])(\.[^"'\n]*)\1/g)) {
      const target = resolve(dirname(file), name);
      const spellings = [
        target,
        target.replace(/js$/, "ts"),
        ...[".ts", ".js", "/index.ts", "/index.js"].map((end) => target + end),
      ];
      const found = spellings.find((each) => existsSync(each) && statSync(each).isFile());
      if (found) files.add(found);
    }
  }
  return digest.digest("hex");
}

/** A hash of the text of a domain's functions. It cannot see what they close over. */
export function sourceOfDomain({ tools, workflows, identify }: Domain): string {
  return hash(
    "sha256",
    JSON.stringify([tools, workflows, identify], (key, value) =>
      key === "input" ? undefined : typeof value === "function" ? String(value) : value,
    ),
  );
}

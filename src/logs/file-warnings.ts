import { plural } from "../conversation/index.js";

/** Warnings about files. Each is said once, when reading has ended, with the files that it applies to. */
export class FileWarnings {
  readonly #files = new Map<string, Set<string>>();

  constructor(private readonly warn: (message: string) => void) {}

  add(file: string, message: string): void {
    this.#files.set(message, (this.#files.get(message) ?? new Set<string>()).add(file === "-" ? "stdin" : file));
  }

  finish(): void {
    for (const [message, [first, ...rest]] of this.#files)
      this.warn(`${first}${rest.length > 0 ? ` and ${plural(rest.length, "more file")}` : ""}: ${message}.`);
  }
}

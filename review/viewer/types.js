// The data that `src/page` writes. This file has only types, and is not a part of the page.

/**
 * @typedef {object} Head
 * @property {string} name
 * @property {string} made
 * @property {{tone: "good" | "caution" | "bad", title: string, text: string, steps: string[]}} verdict
 * @property {Fact[]} facts
 * @property {string[]} gaps What the verdict does not cover, beside the notes.
 * @property {Problem[]} problems
 * @property {{kind: string, message: string}[]} notes
 * @property {Words} [audit]
 * @property {Comparison} [comparison]
 * @property {LogRecord[]} [records]
 * @property {string[] | null} texts
 * @property {[string, {columns: string[], rows: number}][]} tables
 * @property {[sha256: string, size: number][]} stored The files whose bytes follow the tables.
 */

/** @typedef {[label: string, value: string, remark: string]} Fact */

/**
 * @typedef {object} Words
 * @property {{name: string, meaning: string, denied: boolean}[]} kinds
 * @property {{name: string, place: string}[]} zones
 * @property {string} relative
 * @property {[file: string, paths: string[]][]} missing Each missing file, and the paths that led to it.
 */

/**
 * A table, by column. A `line` of 0 is no line. Any column that is not described below has
 * positions in `texts`, with 0 for no text.
 * @template {string} Column
 * @typedef {Record<Column, Uint32Array>} Table
 */

/**
 * @typedef {object} Tables
 * @property {string[]} texts
 * @property {Table<"name" | "address" | "reading">} files Only a member has an `address`.
 * @property {Table<"file" | "uri" | "why" | "declared" | "line">} bases
 * @property {Table<"base" | "line" | "reference" | "address" | "fragment" | "fromBase" | "zone"
 *   | "place" | "kinds">} bindings `base` is a row of `bases`. The target is `address` and then
 *   `fragment`, and its first `fromBase` characters came from the base. `zone` is a position in
 *   `zones`. `place` is the file that the target names, or else its path, host or scheme. `kinds`
 *   has a bit for each kind of finding about the binding.
 * @property {Table<"kind" | "file" | "line" | "message" | "reference" | "base" | "why" | "baseLine"
 *   | "target" | "subject" | "accepted" | "before" | "marked" | "after">} findings `kind` is a position in
 *   `kinds`. Findings with one `subject` are alike. `accepted` says why one does not count. The last three are the source around it.
 */

/** @typedef {Words & Tables} Audit */
/** @typedef {Omit<Head, "audit" | "stored"> & {audit?: Audit, stored: Map<string, Uint8Array<ArrayBuffer>>}} Data */

/**
 * A problem, as `verify --json` has it.
 * @typedef {object} Problem
 * @property {string} kind
 * @property {string} message
 * @property {string} [path]
 * @property {number} [record]
 * @property {string[]} [members]
 * @property {{document: string, old_base: string, new_base: string}[]} [bases]
 * @property {Retargeted[]} [targets]
 * @property {string[]} [references_added]
 * @property {string[]} [references_removed]
 * @property {number} [unlisted]
 * @property {number} [moved]
 */

/**
 * @typedef {object} Retargeted
 * @property {string} document
 * @property {string} reference
 * @property {string} new_base
 * @property {string | null} old_target
 * @property {string | null} new_target
 */

/**
 * @typedef {object} LogRecord
 * @property {number} number
 * @property {string} time
 * @property {string} action
 * @property {LogLink | null} link None if the record is erased.
 * @property {LogLink[]} resources
 * @property {string | null} picture The digest of a stored bitmap.
 * @property {string | null} text
 * @property {StoredFile[]} rendered What a browser made of the page.
 * @property {Fact[]} facts
 * @property {{record: number, verdict: string, details: string[]}[]} later
 */

/**
 * @typedef {object} LogLink
 * @property {string} reference
 * @property {{uri: string, why: string, declared: string | null}[]} bases The one that applies is last.
 * @property {string} target
 * @property {{address: string, outcome: string}[]} answers What each address in turn answered.
 * @property {StoredFile | null} file
 */

/** @typedef {{sha256: string, name: string | null}} StoredFile It has a name if it can be saved. */

/** @typedef {{references: ReferenceChange[], files: FileChange[]}} Comparison */

/**
 * A change as `diff --json` has it, with whether it fails and its cause in words.
 * @typedef {Record<"reference" | "old_base" | "new_base" | "old_target" | "new_target" | "why", string | null>
 *   & {document: string, effect: string, fails: boolean}} ReferenceChange
 */

/** @typedef {Record<"what" | "path" | "detail", string>} FileChange */

/** @typedef {Node | string | false | null | undefined} Child */

export {};

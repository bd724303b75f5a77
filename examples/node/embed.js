// Runs the neuralmind component in Node. See docs/embedding.md.

import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { WASIShim } from "@bytecodealliance/preview2-shim/instantiation";

const USAGE = `usage: embed.js TRANSPILED PROJECT index FILE...
       embed.js TRANSPILED PROJECT recall MESSAGE
       embed.js TRANSPILED PROJECT record SESSION MESSAGE [EDITED_FILE...]
       embed.js TRANSPILED PROJECT recap
       embed.js TRANSPILED PROJECT redact TEXT

TRANSPILED comes from: jco transpile neuralmind.wasm --instantiation async -o TRANSPILED`;

const FEATURES = ["recap", "recall", "excerpt", "decisions", "lessons", "learn", "linkEdits"];

const now = () => Date.now() / 1000;

const request = (session) => ({
  session: { id: session },
  now: now(),
  settings: {
    features: Object.fromEntries(FEATURES.map((name) => [name, true])),
    minSimilarity: 0.35,
    maxChars: 9500,
    recapMaxAgeDays: 14,
  },
});

function textOf(reply) {
  for (const fault of reply.faults) console.error("left out:", fault);
  return reply.text;
}

/** One project's memory. The component sees its `.neuralmind/` and nothing else. */
class Memory {
  static async open(transpiled, project) {
    const root = fs.realpathSync(project);
    const state = path.join(root, ".neuralmind");
    fs.mkdirSync(state, { recursive: true, mode: 0o700 });
    if (fs.lstatSync(state).isSymbolicLink()) throw new Error(`${state} is a link`);
    // It will hold prompts, which must not be committed.
    const rules = path.join(state, ".gitignore");
    if (!fs.lstatSync(rules, { throwIfNoEntry: false })) fs.writeFileSync(rules, "*\n");
    const sandbox = { preopens: { "/": state }, env: {}, args: [], enableNetwork: false };
    const { instantiate } = await import(pathToFileURL(path.join(transpiled, "neuralmind.js")));
    const compile = (name) => WebAssembly.compile(fs.readFileSync(path.join(transpiled, name)));
    return new Memory(root, await instantiate(compile, new WASIShim({ sandbox }).getImportObject()));
  }

  constructor(root, guest) {
    this.root = root;
    this.guest = guest;
  }

  /** A file of the project. The paths that the component names are checked, not trusted. */
  read(name) {
    const file = path.join(this.root, name);
    const isFile = fs.statSync(file, { throwIfNoEntry: false })?.isFile();
    if (!isFile || !fs.realpathSync(file).startsWith(this.root + path.sep)) return undefined;
    return new TextDecoder().decode(fs.readFileSync(file)).replace(/\r\n?/g, "\n");
  }

  index(...names) {
    // With no outline, a document is searched as plain text.
    const documents = [...new Set(names)].map((name) => {
      const text = this.read(name);
      if (text === undefined) throw new Error(`${name} is not a file of the project`);
      const digest = createHash("sha256").update(text).digest().readBigUInt64LE();
      return { path: name, text, digest };
    });
    const files = documents.map(({ path, text, digest }) => {
      return { path, size: BigInt(Buffer.byteLength(text)), modified: 0n, digest };
    });
    const batch = this.guest.index.add(documents);
    const summary = this.guest.index.commit(BigUint64Array.of(batch), files, now());
    return `Indexed ${summary.files} files.`;
  }

  /** The context for a prompt. An empty session records nothing. */
  recall(message, session = "") {
    const unchanged = { documents: [], removed: [] };
    const ranking = this.guest.recall.rank(request(session), message, unchanged, 8, []);
    const sources = [...ranking.matches, ...ranking.connected]
      .map(({ path }) => ({ path, text: this.read(path) }))
      .filter(({ text }) => text !== undefined);
    return textOf(this.guest.turn.prompt(request(session), message, ranking, sources));
  }

  record(session, message, ...edited) {
    const context = this.recall(message, session);
    for (const val of edited) textOf(this.guest.turn.observe(request(session), { tag: "edit", val }));
    return context;
  }

  recap() {
    return textOf(this.guest.turn.start(request(""), "fresh"));
  }

  redact(text) {
    return this.guest.redact.text(text).text;
  }
}

const [transpiled, project, command, ...args] = process.argv.slice(2);
if (["index", "recall", "record", "recap", "redact"].includes(command)) {
  console.log((await Memory.open(transpiled, project))[command](...args));
} else {
  console.error(USAGE);
  process.exitCode = 2;
}

// NeuralMind for OpenCode: turns its events into those that `neuralmind _hook` takes.
// Managed by `neuralmind init`. Delete this line to keep your own changes.
import { execFile, spawnSync } from "node:child_process"
import { existsSync } from "node:fs"
import { resolve } from "node:path"

const PROGRAM = "neuralmind"
// OpenCode never gives up on a plugin. This is a little past the hook's own deadline.
const TIMEOUT_MS = 1000 * (Math.max(Number(process.env.NEURALMIND_HOOK_TIMEOUT) || 0, 4) + 2)
const LIMITS = { timeout: TIMEOUT_MS, killSignal: "SIGKILL", windowsHide: true }
// A server runs for weeks: remember only its latest sessions.
const MAX_SESSIONS = 1024

const argumentsFor = (action) => ["_hook", action, "--from", "opencode"]

// The hook's reply; an empty one if the program is missing, fails or is late.
const ask = (action, event) =>
  new Promise((done) => {
    const child = execFile(PROGRAM, argumentsFor(action), LIMITS, (_, printed) => done(printed))
    child.stdin.on("error", () => {}).end(JSON.stringify(event))
    // A process that it left behind could keep the pipe open.
    setTimeout(done, TIMEOUT_MS).unref()
  })
    .then((printed) => JSON.parse(printed) ?? {})
    .catch(() => ({}))

// An exception in a plugin fails the user's turn.
const harmless = (hooks) => {
  const guarded = (hook) => (input, output) => hook(input, output).catch(() => {})
  return Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, guarded(hook)]))
}

// `opencode run` puts quotation marks around an argument that has a space.
const unquoted = (text) =>
  process.argv.reduce((text, word) => {
    const quoted = `"${word.replaceAll('"', '\\"')}"`
    return word.includes(" ") ? text.replace(quoted, () => word) : text
  }, text)

// A part that the model gets, and that is not shown as the user's.
const partAfter = ({ id, sessionID, messageID }, text) => {
  return { id: `${id}n`, sessionID, messageID, type: "text", synthetic: true, text }
}

// The hooks to call after one of its tools, each with its event.
const afterTool = ({ tool, args }, output, directory) => {
  const edit = (tool_input) => ["edit-activity", "stale-guard"].map((it) => [it, { tool_input }])
  if (tool === "read") return [["compress-read", { tool_input: { file_path: args.filePath } }]]
  if (tool === "edit" || tool === "write") return edit({ file_path: args.filePath })
  if (tool === "apply_patch") return edit({ patch: args.patchText })
  if (tool !== "bash") return []
  const tool_response = { stdout: output.output, exit_code: output.metadata?.exit ?? null }
  const cwd = resolve(directory, args.workdir ?? "")
  return [["compress-bash", { cwd, tool_input: { command: args.command }, tool_response }]]
}

export const NeuralMind = async ({ directory, client }) => {
  const sessions = new Map()

  const remember = (id, known) => {
    sessions.set(id, known)
    if (sessions.size > MAX_SESSIONS) sessions.delete(sessions.keys().next().value)
    return known
  }

  // One that was resumed has had no `session.created` in this process.
  const sessionOf = async (id) => {
    if (sessions.has(id)) return sessions.get(id)
    const { data } = await client.session.get({ path: { id }, signal: AbortSignal.timeout(TIMEOUT_MS) })
    return sessions.get(id) ?? remember(id, { parent: data?.parentID })
  }

  // A subagent has a session of its own, and its work is that of the one at the top.
  const eventFor = (id, fields) => {
    let top = id
    while (sessions.get(top)?.parent) top = sessions.get(top).parent
    const who = top === id ? { session_id: id } : { session_id: top, agent_id: id }
    return { ...who, cwd: directory, launch_dir: directory, ...fields }
  }

  const contextFor = async (action, id, fields) => {
    const { hookSpecificOutput: added, systemMessage: message } = await ask(action, eventFor(id, fields))
    if (message) client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {})
    return added?.additionalContext
  }

  return harmless({
    async config(config) {
      config.mcp ??= {}
      if (existsSync(PROGRAM)) config.mcp.neuralmind ??= { type: "local", command: [PROGRAM, "mcp"] }
    },

    async event({ event: { type, properties } }) {
      const id = properties.sessionID
      const session = sessions.get(id)
      if (type === "session.created") {
        remember(properties.info.id, { parent: properties.info.parentID, isNew: true })
      } else if (type === "session.compacted" && !session?.parent) {
        const recap = contextFor("session-start", id, { source: "compact" })
        remember(id, { ...session, recap })
      } else if (type === "session.idle" && session?.prompt) {
        const words = { last_user_message: session.prompt, last_assistant_message: session.answer }
        session.prompt = session.answer = undefined
        // Nothing waits for an event, and `opencode run` ends straight after this one.
        const input = JSON.stringify(eventFor(id, words))
        spawnSync(PROGRAM, argumentsFor("stop"), { ...LIMITS, input, stdio: ["pipe", "ignore", "ignore"] })
      }
    },

    // The message that follows has the command's template, which nobody typed.
    async "command.execute.before"({ sessionID, command, arguments: words }) {
      const session = await sessionOf(sessionID)
      session.command = `/${command} ${words}`
    },

    async "chat.message"({ sessionID }, { parts }) {
      const session = await sessionOf(sessionID)
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored)
      const prompt = session.command ?? unquoted(typed.map((part) => part.text).join("\n"))
      session.command = undefined
      if (!prompt.trim()) return
      const { isNew, recap, parent } = session
      Object.assign(session, { isNew: false, recap: undefined, prompt: parent ? undefined : prompt })
      const context = parent
        ? contextFor("subagent-task", sessionID, { tool_input: { prompt } })
        : contextFor("prompt-submit", sessionID, { prompt, first_turn: Boolean(isNew) })
      const text = [await recap, await context].filter(Boolean).join("\n\n").trim()
      if (text) parts.push(partAfter(parts.at(-1), text))
    },

    // After a compaction the turn goes on with no message. This is not stored, so it is added to each
    // request until one comes.
    async "experimental.chat.messages.transform"(_, { messages }) {
      const last = messages.findLast((message) => message.info.role === "user")
      const recap = await sessions.get(last?.info.sessionID)?.recap
      if (recap && !last.parts.some((part) => part.text === recap)) {
        last.parts.push(partAfter(last.parts.at(-1), recap))
      }
    },

    async "experimental.text.complete"({ sessionID }, { text }) {
      const session = await sessionOf(sessionID)
      session.answer = text
    },

    async "tool.execute.after"(input, output) {
      await sessionOf(input.sessionID)
      for (const [action, fields] of afterTool(input, output, directory)) {
        const context = await contextFor(action, input.sessionID, fields)
        if (context) output.output += `\n\n${context}`
      }
    },
  })
}

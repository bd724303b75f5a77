// The data that ../data.rs embeds, and the shapes that the scripts share.
// Times are Unix seconds, but for the log's, which are ISO 8601.

interface Data {
  name: string;
  branch: string | null;
  time: number;
  /** Why the page may be incomplete. */
  notes: string[];
  is_recording: boolean;
  /** How many of the latest commits were counted. */
  commits: number;
  files: FileData[];
  decisions: Decision[];
  lessons: Lesson[];
  /** As `neuralmind log --json` gives it. */
  log: { sessions: Session[]; more_turns: number; figures: Figures; days: Day[] };
}

/** `wit/atlas.wit` describes the fields. */
interface FileData {
  path: string;
  size: number;
  role: "source" | "test" | "doc" | "example" | "other";
  commits: number;
  committed: number | null;
  uncommitted: number | null;
  uses: number[];
  changes_with: number[];
  lessons: number[];
}

interface Decision {
  title: string;
  rationale: string;
  /** Files and folders. */
  files: string[];
  commit: string;
  time: number;
  is_stale: boolean;
  by_agent: boolean;
}

interface Lesson {
  title: string;
  insight: string;
  author: "user" | "agent" | "team";
}

interface Session {
  id: string;
  agent: string | null;
  branch: string | null;
  worktree: string | null;
  started: string;
  last_active: string;
  figures: Figures;
  turns: Turn[];
}

interface Turn {
  time: string;
  typed: boolean;
  prompt: string | null;
  tokens: number;
  reason: string | null;
  files: NamedFile[];
  decisions: string[];
  lessons: string[];
  missed: MissedFile[];
  blocks: { occasion: string }[];
}

interface NamedFile extends TurnFile {
  kind: string;
}

interface MissedFile extends TurnFile {
  created: boolean;
}

interface TurnFile {
  path: string;
  was_open: boolean;
  opened: boolean;
  edited: boolean;
}

interface Figures {
  turns: number;
  blocks: number;
  useful_blocks: number;
  turns_needing_file: number;
  turns_named_needed: number;
  idle_turns: number;
  quiet_turns: number;
  tokens: number;
}

interface Day {
  date: string;
  figures: Figures;
}

/** What the map colours by. A folder has the greatest of its files'. */
interface Heat {
  /** The last commit, uncommitted change or agent's edit; 0 if none is known. */
  changed: number;
  commits: number;
  /** In how many turns an agent opened or edited it. */
  visits: number;
}

interface PlaceBase extends Heat {
  path: string;
  name: string;
  /** Its share of the map. */
  weight: number;
}

interface ProjectFile extends PlaceBase {
  kind: "file";
  parent: Folder;
  facts: FileData;
  usedBy: ProjectFile[];
  mentions: Mention[];
}

interface Folder extends PlaceBase {
  kind: "folder";
  parent: Folder | null;
  /** The weightiest first. */
  children: Place[];
  fileCount: number;
}

type Place = ProjectFile | Folder;

/** A turn that had to do with a file. */
interface Mention {
  session: Session;
  turn: Turn;
  /** From 1. */
  number: number;
  what: string;
}

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

interface Tile extends Box {
  place: Place;
  /** 0 for what is directly in the folder that is shown. */
  depth: number;
  /** Whether it is a folder with room to show what it holds. */
  isOpen: boolean;
}

/** A way to colour the map, in levels from 0 to 4. */
interface Scale {
  name: string;
  caption: string;
  labels: string[];
  level(place: Heat): number;
}

/** Lines from the chosen file to others. */
interface Ties {
  from: ProjectFile;
  solid: ProjectFile[];
  dashed: ProjectFile[];
}

type Content = Node | string | false | null | undefined | Content[];

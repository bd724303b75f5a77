// The embedded data as a tree of folders, with what leads from each file to the rest.

/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");

/** Every file and folder by its path. @type {Map<string, Place>} */
const places = new Map();
const root = newFolder("", "All files", null);
const files = data.files.map(newFile);

for (const file of files) for (const used of file.facts.uses) files[used].usedBy.push(file);
data.log.sessions.forEach(noteMentions);
summarise(root);

/** @param {string} path @param {string} name @param {Folder | null} parent */
function newFolder(path, name, parent) {
  const heat = { changed: 0, commits: 0, visits: 0 };
  /** @type {Folder} */
  const folder = {
    kind: "folder",
    path,
    name,
    parent,
    children: [],
    fileCount: 0,
    weight: 0,
    ...heat,
  };
  parent?.children.push(folder);
  places.set(path, folder);
  return folder;
}

/** @param {string} path @returns {[string, string]} Its folder and its name. */
function split(path) {
  const slash = path.lastIndexOf("/");
  return [path.slice(0, Math.max(slash, 0)), path.slice(slash + 1)];
}

/** @param {string} path @returns {Folder} */
function folderAt(path) {
  const known = places.get(path);
  if (known?.kind === "folder") return known;
  const [above, name] = split(path);
  return newFolder(path, name, folderAt(above));
}

/** @param {FileData} facts */
function newFile(facts) {
  const [above, name] = split(facts.path);
  /** @type {ProjectFile} */
  const file = {
    kind: "file",
    path: facts.path,
    name,
    parent: folderAt(above),
    facts,
    // By the root, so that a lock file does not fill the map and an empty file can still be seen.
    weight: Math.sqrt(facts.size + 200),
    changed: Math.max(facts.committed ?? 0, facts.uncommitted ?? 0),
    commits: facts.commits,
    visits: 0,
    usedBy: [],
    mentions: [],
  };
  file.parent.children.push(file);
  places.set(file.path, file);
  return file;
}

/** @param {string} path */
function fileAt(path) {
  const place = places.get(path);
  return place?.kind === "file" ? place : null;
}

/** @param {Session} session */
function noteMentions(session) {
  session.turns.forEach((turn, index) => {
    for (const used of [...turn.files, ...turn.missed]) {
      const file = fileAt(used.path);
      if (!file) continue;
      const use = used.edited ? "edited" : used.opened && "opened";
      const what =
        "kind" in used ? `Suggested${use ? `, then ${use}` : ""}` : `Not suggested, but ${use}`;
      file.mentions.push({ session, turn, number: index + 1, what });
      if (use) file.visits += 1;
      if (used.edited) file.changed = Math.max(file.changed, seconds(turn.time));
    }
  });
}

/**
 * Adds up each folder, and makes one of a folder that holds nothing but another.
 * @param {Folder} folder
 */
function summarise(folder) {
  while (folder.parent && folder.children.length === 1 && folder.children[0].kind === "folder") {
    const { name, path, children } = folder.children[0];
    Object.assign(folder, { name: `${folder.name}/${name}`, path, children });
    places.set(path, folder);
  }
  for (const child of folder.children) {
    child.parent = folder;
    if (child.kind === "folder") summarise(child);
    folder.fileCount += child.kind === "folder" ? child.fileCount : 1;
    folder.weight += child.weight;
    folder.changed = Math.max(folder.changed, child.changed);
    folder.commits = Math.max(folder.commits, child.commits);
    folder.visits = Math.max(folder.visits, child.visits);
  }
  folder.children.sort((a, b) => b.weight - a.weight);
}

/** @param {Place} place @returns {Place[]} From the root down to it. */
function lineage(place) {
  return place.parent ? [...lineage(place.parent), place] : [place];
}

/** Whether `path` is `folder`, or is below it. @param {string} path @param {string} folder */
function isWithin(path, folder) {
  return (
    !folder || path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`)
  );
}

/**
 * Those about the place, anything in it, or a folder that it is in. The root has them all.
 * @param {Place} place
 */
function decisionsAbout(place) {
  /** @param {string} path */
  const bears = (path) => isWithin(path, place.path) || isWithin(place.path, path);
  return data.decisions.filter((decision) => place === root || decision.files.some(bears));
}

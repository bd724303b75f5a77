// Gives each source file to the tsconfig that an editor would, with workspace packages linked.
const fs = require("node:fs");
const path = require("node:path");
const ts = require("typescript");

const SOURCE = /\.[cm]?[jt]sx?$/;
const WORKSPACE_MANIFEST = /^(packages[^/]*\/[^/]+\/)?package\.json$/;
const configs = new Map();
const libraries = new Map();

/** The folder of each package that the repository publishes, by name. */
function workspace(paths) {
  const manifests = paths.filter((it) => WORKSPACE_MANIFEST.test(it));
  const named = manifests.map((it) => [JSON.parse(fs.readFileSync(it)).name, path.dirname(it)]);
  return new Map(named.filter(([name]) => name));
}

/** Links the packages as a package manager would, only for as long as `work` runs. */
function withLinks(packages, work) {
  fs.mkdirSync("node_modules");
  try {
    for (const [name, folder] of packages) {
      const link = path.join("node_modules", name);
      fs.mkdirSync(path.dirname(link), { recursive: true });
      fs.symlinkSync(path.resolve(folder), link);
    }
    work();
  } finally {
    fs.rmSync("node_modules", { recursive: true });
  }
}

/** The files of each config. A file that no config includes is not checked. */
function owners(paths) {
  const owned = new Map();
  for (const file of paths.filter((it) => SOURCE.test(it))) {
    let config;
    for (let folder = file; !config && folder !== "."; ) {
      folder = path.dirname(folder);
      config = including(path.resolve(folder, "tsconfig.json"), path.resolve(file));
    }
    if (config) owned.set(config, [...(owned.get(config) ?? []), file]);
  }
  return owned;
}

function including(configPath, file, seen = new Set()) {
  if (seen.has(configPath) || !fs.existsSync(configPath)) return undefined;
  seen.add(configPath);
  if (!configs.has(configPath)) {
    const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
    configs.set(configPath, ts.getParsedCommandLineOfConfigFile(configPath, {}, host));
  }
  const config = configs.get(configPath);
  if (config?.fileNames.includes(file)) return config;
  return config?.projectReferences
    ?.map((it) => including(ts.resolveProjectReferencePath(it), file, seen))
    .find(Boolean);
}

/** Nothing is built, so references are dropped and the root's conditions lead to source. */
function programOf(config) {
  const root = configs.get(path.resolve("tsconfig.json"));
  const options = { customConditions: root?.options.customConditions, ...config.options };
  const host = ts.createCompilerHost(options, true);
  const parse = host.getSourceFile;
  // Parsing the DOM's types again would be most of the time in a repository of many configs.
  host.getSourceFile = (name, ...rest) => {
    if (!name.startsWith(host.getDefaultLibLocation())) return parse(name, ...rest);
    if (!libraries.has(name)) libraries.set(name, parse(name, ...rest));
    return libraries.get(name);
  };
  return ts.createProgram(config.fileNames, options, host);
}

module.exports = { owners, programOf, withLinks, workspace };

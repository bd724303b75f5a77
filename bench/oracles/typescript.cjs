// The oracle for TypeScript: the compiler's resolver and checker. truth.py has the protocol.
const fs = require("node:fs");
const path = require("node:path");
const ts = require("typescript");
const { owners, programOf, withLinks, workspace } = require("./typescript_projects.cjs");

const paths = JSON.parse(fs.readFileSync(0));
const packages = workspace(paths);
const owned = owners(paths);
const files = [...owned.values()].flat();
const checked = new Map(files.map((it) => [path.resolve(it), it]));
const found = {
  files,
  importers: Object.fromEntries(files.map((it) => [it, []])),
  unresolved_imports: [],
  // Without a prototype, as `constructor` and `toString` are names too.
  uses: Object.create(null),
  unresolved: Object.create(null),
};

withLinks(packages, () => {
  for (const [config, own] of owned) {
    const program = programOf(config);
    for (const file of own) {
      const source = program.getSourceFile(path.resolve(file));
      const visit = (node) => {
        if (ts.isMemberName(node)) addUse(program.getTypeChecker(), file, node);
        else if (isSpecifier(node)) addImport(program, file, node);
        else if (isQuotedMember(node)) add(found.unresolved, node.text, file, node);
        ts.forEachChild(node, visit);
      };
      visit(source);
    }
  }
});
process.stdout.write(JSON.stringify(found));

function isSpecifier(node) {
  if (!ts.isStringLiteralLike(node)) return false;
  const { parent } = node;
  return (
    parent.moduleSpecifier === node ||
    ts.isExternalModuleReference(parent) ||
    (ts.isLiteralTypeNode(parent) && ts.isImportTypeNode(parent.parent)) ||
    (isLoad(parent) && parent.arguments[0] === node)
  );
}

function isLoad(node) {
  return ts.isCallExpression(node) && ["import", "require"].includes(node.expression.getText());
}

/** `it["name"]` and `Type["name"]` have no identifier to judge. */
function isQuotedMember(node) {
  if (!ts.isStringLiteralLike(node)) return false;
  return node.parent.argumentExpression === node || node.parent.parent.indexType === node.parent;
}

function addImport(program, file, specifier) {
  const source = specifier.getSourceFile();
  const { resolvedModule } = ts.resolveModuleName(
    specifier.text,
    source.fileName,
    program.getCompilerOptions(),
    ts.sys,
    undefined,
    undefined,
    program.getModeForUsageLocation(source, specifier),
  );
  const target = checked.get(resolvedModule?.resolvedFileName);
  const folder = packages.get(specifier.text.match(/^(@[^/]+\/)?[^/]*/)[0]);
  if (target) found.importers[target].push(file);
  else if (folder) found.unresolved_imports.push([file, folder]);
}

function addUse(checker, file, name) {
  const declarations = symbolsAt(checker, name).flatMap((it) => it.declarations ?? []);
  if (declarations.length === 0) add(found.unresolved, name.text, file, name);
  const declared = name.parent.name === name && targetOf(name.parent);
  for (const target of new Set(declarations.map(targetOf))) {
    if (target && target !== declared) add(found.uses, target, file, name);
  }
}

function symbolsAt(checker, name) {
  const { parent } = name;
  let symbol = checker.getSymbolAtLocation(name);
  // In `{ name }`, the checker's answer is the thing made, not the thing read.
  if (ts.isShorthandPropertyAssignment(parent) && parent.name === name) {
    symbol = checker.getShorthandAssignmentValueSymbol(parent);
  } else if (isShorthandBinding(parent) && parent.name === name) {
    symbol = checker.getTypeAtLocation(parent.parent).getProperty(name.text);
  }
  if (!symbol) return [];
  if (!(symbol.flags & ts.SymbolFlags.Alias)) return [symbol];
  const isAlsoLocal = symbol.flags & (ts.SymbolFlags.Value | ts.SymbolFlags.Type);
  return [checker.getAliasedSymbol(symbol), ...(isAlsoLocal ? [symbol] : [])];
}

function isShorthandBinding(node) {
  const isBinding = ts.isBindingElement(node) && ts.isObjectBindingPattern(node.parent);
  return isBinding && !node.propertyName && !node.dotDotDotToken;
}

/** `PATH:Name` or `PATH:Class.method`, if the node declares one. */
function targetOf(node) {
  const file = checked.get(node.getSourceFile().fileName);
  if (!file || !node.name || !ts.isMemberName(node.name)) return undefined;
  if (isMethod(node)) {
    const { parent } = node;
    const isMember = ts.isClassDeclaration(parent) || ts.isInterfaceDeclaration(parent);
    const owner = isMember && targetOf(parent);
    return owner ? `${owner}.${node.name.text}` : undefined;
  }
  return isModuleLevel(node) ? `${file}:${node.name.text}` : undefined;
}

function isMethod(node) {
  const holdsFunction = ts.isPropertyDeclaration(node) && ts.isFunctionLike(node.initializer);
  return (
    holdsFunction || ts.isMethodDeclaration(node) || ts.isMethodSignature(node) || ts.isAccessor(node)
  );
}

function isModuleLevel(node) {
  if (ts.isBindingElement(node)) return isModuleLevel(node.parent.parent);
  if (!ts.isVariableDeclaration(node)) {
    const isDefinition = !ts.isModuleDeclaration(node) && !ts.isImportEqualsDeclaration(node);
    return isDefinition && ts.isSourceFile(node.parent);
  }
  const statement = node.parent.parent;
  const isImport = node.initializer && isLoad(node.initializer);
  return !isImport && ts.isVariableStatement(statement) && ts.isSourceFile(statement.parent);
}

function add(table, key, file, node) {
  const { line } = node.getSourceFile().getLineAndCharacterOfPosition(node.getStart());
  (table[key] ??= []).push([file, line + 1]);
}

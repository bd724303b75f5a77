//! Reads the files that say where a project's imports lead. Only the settings for that are kept.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use yaml_rust2::parser::{Event, Parser};

use crate::path;
use crate::redact::redact;

/// A larger file is data that happens to have such a name.
const MAX_BYTES: usize = 512 << 10;
const PACKAGE_KEYS: &[&str] = &["name", "source", "module", "main", "types", "exports", "imports"];
const DEPENDENCY_KEYS: &[&str] = &["dependencies", "devDependencies", "peerDependencies"];
const TSCONFIG_KEYS: &[&str] =
    &["extends", "references", "files", "include", "exclude", "compilerOptions"];
const COMPILER_KEYS: &[&str] = &["baseUrl", "paths", "rootDirs", "allowJs", "outDir"];

#[derive(Serialize, Deserialize)]
pub enum Manifest {
    /// `package.json`. `dependencies` are those that come from a registry.
    Package { name: String, json: String, workspaces: Vec<String>, dependencies: Vec<String> },
    /// `pnpm-workspace.yaml`, with its globs.
    Workspace(Vec<String>),
    /// `tsconfig.json`, `jsconfig.json`, or a file that they may extend.
    Compiler(String),
    /// `go.mod`, with its module's path.
    Go(String),
    /// `Cargo.toml`. `renamed` has each name that it gives to another crate, and that crate's own.
    Crate { name: String, root: String, renamed: Vec<(String, String)> },
    /// `pubspec.yaml`, with its package's name.
    Dart(String),
    /// `pyproject.toml` and the like.
    Python,
    /// One of these that cannot be read.
    Broken,
}

impl Manifest {
    /// None if the file at `path` is no manifest.
    pub fn of(path: &str, text: &str) -> Option<Self> {
        let read: fn(&str) -> Option<Self> = match path::file_name(path) {
            "package.json" => package,
            "pnpm-workspace.yaml" => |text| Some(Self::Workspace(yaml_values(text, "packages")?)),
            "pubspec.yaml" => |text| Some(Self::Dart(yaml_values(text, "name")?.pop()?)),
            "go.mod" => go_module,
            "Cargo.toml" => cargo,
            "pyproject.toml" | "setup.py" | "setup.cfg" => return Some(Self::Python),
            name if !name.ends_with(".json") => return None,
            name if name.starts_with("tsconfig") || name.starts_with("jsconfig") => compiler,
            _ if text.len() <= MAX_BYTES && text.contains("\"compilerOptions\"") => {
                return compiler(text);
            }
            _ => return None,
        };
        Some(
            Some(text)
                .filter(|text| text.len() <= MAX_BYTES)
                .and_then(read)
                .unwrap_or(Self::Broken),
        )
    }
}

fn clean(text: &str) -> String {
    redact(text).into()
}

/// An object, which may have comments and trailing commas.
fn json(text: &str) -> Option<Value> {
    let mut text = text.to_owned();
    json_strip_comments::strip(&mut text).ok()?;
    let text = Some(text.trim()).filter(|text| !text.is_empty()).unwrap_or("{}");
    serde_json::from_str(text).ok().filter(Value::is_object)
}

fn keep(object: &mut Value, keys: &[&str]) {
    if let Value::Object(fields) = object {
        fields.retain(|key, _| keys.contains(&&**key));
    }
}

/// Each string by itself: `"./token": "./token.js"` holds no credential.
fn redacted(value: Value) -> Value {
    match value {
        Value::String(text) => clean(&text).into(),
        Value::Array(items) => items.into_iter().map(redacted).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(key, value)| (clean(&key), redacted(value))).collect()
        }
        other => other,
    }
}

fn package(text: &str) -> Option<Manifest> {
    let mut package = json(text)?;
    let globs = &package["workspaces"];
    let globs = globs.as_array().or(globs["packages"].as_array()).into_iter().flatten();
    let workspaces = globs.filter_map(Value::as_str).map(clean).collect();
    let is_local = |version: &str| {
        ["workspace:", "file:", "link:", "portal:"].iter().any(|it| version.starts_with(it))
    };
    let listed = DEPENDENCY_KEYS.iter().filter_map(|key| package[key].as_object()).flatten();
    let published = listed.filter(|(_, version)| !version.as_str().is_some_and(is_local));
    let dependencies = published.map(|(name, _)| clean(name)).collect();
    let name = clean(package["name"].as_str().unwrap_or_default());
    keep(&mut package, PACKAGE_KEYS);
    Some(Manifest::Package { name, json: redacted(package).to_string(), workspaces, dependencies })
}

fn compiler(text: &str) -> Option<Manifest> {
    let mut config = json(text)?;
    keep(&mut config, TSCONFIG_KEYS);
    config.get_mut("compilerOptions").into_iter().for_each(|options| keep(options, COMPILER_KEYS));
    Some(Manifest::Compiler(redacted(config).to_string()))
}

fn go_module(text: &str) -> Option<Manifest> {
    let code = text.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code));
    let mut words = code.flat_map(str::split_whitespace).skip_while(|word| *word != "module");
    let path = words.find(|word| !matches!(*word, "module" | "("))?;
    Some(Manifest::Go(clean(path.trim_matches(['"', '`']))))
}

fn cargo(text: &str) -> Option<Manifest> {
    let manifest = toml::de::DeTable::parse(text).ok()?.into_inner();
    let field =
        |table: &str, key: &str| manifest.get(table)?.get_ref().get(key).map(|it| it.get_ref());
    let string = |table, key| field(table, key)?.as_str();
    let crate_name = |name: &str| clean(&name.replace('-', "_"));
    let own =
        ["dependencies", "dev-dependencies"].map(|it| manifest.get(it).map(|it| it.get_ref()));
    let tables = own.into_iter().chain([field("workspace", "dependencies")]).flatten();
    let renamed = tables.filter_map(|it| it.as_table()).flatten().filter_map(|(name, settings)| {
        let package = settings.get_ref().get("package")?.get_ref().as_str()?;
        Some((crate_name(name.get_ref()), crate_name(package)))
    });
    Some(Manifest::Crate {
        name: crate_name(string("lib", "name").or(string("package", "name")).unwrap_or_default()),
        root: clean(string("lib", "path").unwrap_or("src/lib.rs")),
        renamed: renamed.collect(),
    })
}

/// The scalars under a key of the top level. Events are read, since a tree's aliases can multiply.
fn yaml_values(text: &str, key: &str) -> Option<Vec<String>> {
    let mut parser = Parser::new_from_str(text);
    let (mut depth, mut is_key, mut is_wanted, mut values) = (0, true, false, Vec::new());
    loop {
        match parser.next_token().ok()?.0 {
            Event::StreamEnd => return Some(values),
            Event::MappingStart(..) | Event::SequenceStart(..) => depth += 1,
            Event::MappingEnd | Event::SequenceEnd => (depth, is_key) = (depth - 1, true),
            Event::Scalar(scalar, ..) if depth == 1 && is_key => {
                (is_key, is_wanted) = (false, scalar == key);
            }
            Event::Scalar(scalar, ..) => {
                values.extend(is_wanted.then(|| clean(&scalar)));
                is_key = true;
            }
            Event::Alias(_) => is_key = true,
            _ => {}
        }
    }
}

//! Takes over what the Python NeuralMind stored in a project. Its files are only ever read.

use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind};
use std::path::Path;

use anyhow::{Context, Result};
use neuralmind_runtime::locks::{Build, Decisions, Guard, Links};
use neuralmind_runtime::project::{Project, STATE_DIR};
use neuralmind_runtime::wit::decisions::{Note, Status};
use neuralmind_runtime::wit::synapses::{Layer, Link, Network};
use neuralmind_runtime::{Sandbox, clock, platform};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

const SYNAPSES: &str = "synapses.db";
const DECISIONS: &str = "memory.db";
/// Its existence says that the switch has been made.
const RECEIPT: &str = "migrated.v1.json";

/// Up to 4.21, links derived from the code's structure were kept among the team's.
const NOT_STRUCTURAL: &str = "AND NOT (namespace = 'shared' AND (node_a, node_b) IN \
    (SELECT min(caller, callee), max(caller, callee) FROM structural_edges))";

/// What was taken over.
#[derive(Debug, Default, Serialize)]
pub struct Migrated {
    /// Session records. Their format is ours too, so they stay where they are.
    pub recaps: usize,
    /// Pairs of linked files.
    pub links: usize,
    /// Transitions between files.
    pub transitions: usize,
    /// Stored decisions, of any status.
    pub decisions: usize,
    /// The databases that could not be read, each with the cause.
    pub unreadable: Vec<String>,
}

/// Makes the switch, once, or again when forced. None if there is nothing to do.
pub(crate) fn run(
    project: &Project,
    lock: &Guard<Build>,
    sandbox: &mut Sandbox,
    force: bool,
) -> Result<Option<Migrated>> {
    let state = project.own_dir();
    let is_used = [SYNAPSES, DECISIONS].iter().any(|name| state.join(name).exists());
    if !is_used || !force && state.join(RECEIPT).exists() {
        return Ok(None);
    }
    let records = fs::read_dir(project.state_file("recaps")).into_iter().flatten().flatten();
    let recaps = records.filter(|file| file.path().extension().is_some_and(|it| it == "jsonl"));
    let mut migrated = Migrated { recaps: recaps.count(), ..Migrated::default() };

    let (root, nodes) = (project.root().to_string_lossy(), nodes(&state));
    let layers = read(&state, SYNAPSES, &mut migrated, |database| {
        let personal = (Layer::Personal, network(database, "<>")?);
        Ok(vec![personal, (Layer::Shared, network(database, "=")?)])
    })?;
    for (layer, rows) in layers {
        let lock = project.hold::<Links>()?;
        let kept =
            sandbox.bundles().carry_over(&lock, layer, &rows, &root, &nodes, clock::now())?;
        migrated.links += kept.links as usize;
        migrated.transitions += kept.transitions as usize;
    }
    let notes = read(&state, DECISIONS, &mut migrated, |database| notes(database, project))?;
    let notes: Vec<_> = notes.into_iter().map(|(_, note)| note).collect();
    if !notes.is_empty() {
        // Each checkout has a build's lock of its own, and all share the notes.
        let _shared = project.hold::<Decisions>()?;
        sandbox.decisions().keep(lock, &notes)?;
    }
    migrated.decisions = notes.len();
    project.write_state(RECEIPT, &serde_json::to_string(&migrated)?)?;
    Ok(Some(migrated))
}

/// The decision to which the Python NeuralMind gave this `id`.
pub(crate) fn note_with_id(project: &Project, id: &str) -> Result<Option<Note>> {
    let (state, mut unused) = (project.own_dir(), Migrated::default());
    let notes = read(&state, DECISIONS, &mut unused, |database| notes(database, project))?;
    Ok(notes.into_iter().find_map(|(own, note)| own.eq_ignore_ascii_case(id).then_some(note)))
}

/// Queries a copy of a database, since SQLite writes beside one even to read it.
fn read<T>(
    state: &Path,
    name: &str,
    migrated: &mut Migrated,
    query: impl FnOnce(&Connection) -> rusqlite::Result<Vec<T>>,
) -> Result<Vec<T>> {
    if !fs::symlink_metadata(state.join(name)).is_ok_and(|found| found.is_file()) {
        return Ok(Vec::new());
    }
    let copy = copy(state, name)
        .with_context(|| format!("cannot copy {STATE_DIR}/{name} to the temporary folder"))?;
    let rows = Connection::open(copy.path().join(name)).and_then(|database| query(&database));
    Ok(rows.unwrap_or_else(|cause| {
        migrated.unreadable.push(format!("{STATE_DIR}/{name} ({cause})"));
        Vec::new()
    }))
}

fn copy(state: &Path, name: &str) -> io::Result<TempDir> {
    let folder = TempDir::new()?;
    for name in [name.to_owned(), format!("{name}-wal")] {
        match platform::no_follow().read(true).open(state.join(&name)) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => {}
            file => _ = io::copy(&mut file?, &mut File::create(folder.path().join(name))?)?,
        }
    }
    Ok(folder)
}

/// The file of each node in the Python NeuralMind's graph, which tells apart ids that collide.
fn nodes(state: &Path) -> Vec<(String, String)> {
    #[derive(Deserialize)]
    struct Graph {
        nodes: Vec<Node>,
    }
    #[derive(Deserialize)]
    struct Node {
        id: String,
        source_file: Option<String>,
    }
    let file = platform::no_follow().read(true).open(state.join("graph.json")).ok();
    let graph = file.and_then(|file| serde_json::from_reader(BufReader::new(file)).ok());
    let nodes = graph.map_or_else(Vec::new, |graph: Graph| graph.nodes);
    nodes.into_iter().filter_map(|node| Some((node.id, node.source_file?))).collect()
}

/// What was learned in the namespaces that compare with `shared` as `test` says.
fn network(database: &Connection, test: &str) -> rusqlite::Result<Network> {
    // The stored weights have already faded up to this time.
    let last_decay = "SELECT CAST(value AS REAL) FROM meta WHERE key = 'last_decay'";
    let faded_to: f64 = database.query_row(last_decay, [], |row| row.get(0)).unwrap_or_default();
    let links = |columns: &str, table: &str, condition: &str| {
        let query = format!(
            "SELECT {columns}, weight, last_activated FROM {table} WHERE namespace {test} 'shared' \
             AND namespace NOT IN ('structural', 'ephemeral') {condition}"
        );
        let link = |row: &rusqlite::Row| {
            Ok(Link {
                source: row.get(0)?,
                target: row.get(1)?,
                count: row.get::<_, f64>(2)? as u32,
                weight: row.get(3)?,
                last_used: faded_to.max(row.get(4)?),
            })
        };
        database.prepare(&query)?.query_map([], link)?.collect::<rusqlite::Result<Vec<_>>>()
    };
    let has_structure = database.table_exists(None, "structural_edges")?;
    let condition = if has_structure { NOT_STRUCTURAL } else { "" };
    Ok(Network {
        links: links("node_a, node_b, activation_count", "synapses", condition)?,
        transitions: links("from_node, to_node, count", "synapse_transitions", "")?,
    })
}

/// Each with its id there.
fn notes(database: &Connection, project: &Project) -> rusqlite::Result<Vec<(String, Note)>> {
    let note = |row: &rusqlite::Row| {
        let text = |column: &str| row.get::<_, String>(column).unwrap_or_default();
        let files: Vec<String> = serde_json::from_str(&text("files_affected")).unwrap_or_default();
        let relative =
            |file: &String| project.relative(&project.root().join(file.replace('\\', "/")));
        let created = text("created_at").parse::<jiff::Timestamp>().unwrap_or_default();
        let note = Note {
            title: text("title"),
            rationale: row.get("rationale")?,
            files: files.iter().filter_map(relative).collect(),
            commit: text("commit_sha"),
            time: created.as_second() as f64,
            status: match &*text("status") {
                "STALE" => Status::Stale,
                "INVALIDATED" => Status::Invalidated,
                _ => Status::Active,
            },
        };
        Ok((text("id"), note))
    };
    database.prepare("SELECT * FROM decisions")?.query_map([], note)?.collect()
}

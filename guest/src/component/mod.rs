//! The component's exports, by interface. They only pass calls on.

mod atlas;
mod decisions;
mod impact;
mod lessons;
mod turn;

use std::cell::RefCell;
use std::rc::Rc;

use crate::error::Result;
use crate::redact::{redact, stream};
use crate::store::{View, WasiStore, Worktree};
use crate::wit::bundles::{Bundle, Counts, Merged};
use crate::wit::index::{Batch, File, Summary};
use crate::wit::navigate::{Dependents, FileSkeleton, Hit, Trail};
use crate::wit::privacy::Rules;
use crate::wit::recall::{Ranking, Source};
use crate::wit::recap::{Erasure, LastRun};
use crate::wit::redact::{Piece, Redaction};
use crate::wit::sessions::ChangedFile;
use crate::wit::synapses::{Figures, Layer, Neighbour, Network};
use crate::wit::types::{Document, Request, Timestamp};
use crate::withheld::Withheld;
use crate::{absorb, bundles, erase, index, links, log, navigate, precedents, recap, wit};

struct Component;

thread_local! {
    static WITHHELD: RefCell<Rc<Withheld>> = RefCell::default();
    static WORKTREE: RefCell<Option<Worktree>> = RefCell::default();
}

fn withheld() -> Rc<Withheld> {
    WITHHELD.with_borrow(Rc::clone)
}

/// The directory as the checkout that is served sees it.
fn store() -> Result<View<Box<WasiStore>>> {
    Ok(View::of(whole_store()?.into(), WORKTREE.with_borrow(Clone::clone)))
}

fn whole_store() -> Result<WasiStore> {
    WasiStore::preopened(withheld())
}

#[allow(unsafe_code, clippy::undocumented_unsafe_blocks)]
mod exports {
    use super::Component;

    crate::wit::bindings::export!(Component);
}

impl wit::bundles::Guest for Component {
    fn inspect(text: String) -> Result<Counts> {
        bundles::inspect(&text)
    }

    fn publish(
        earlier: Option<String>,
        tracked: Vec<String>,
        deleted: Vec<String>,
        now: Timestamp,
    ) -> Result<Bundle> {
        bundles::publish(&store()?, earlier.as_deref(), tracked, deleted, now)
    }

    fn of_layer(layer: Layer, now: Timestamp) -> Result<Bundle> {
        bundles::of_layer(&store()?, layer, now)
    }

    fn merge(text: String, layer: Option<Layer>, now: Timestamp) -> Result<Merged> {
        bundles::merge(&store()?, &text, layer, now)
    }

    fn carry_over(
        layer: Layer,
        rows: Network,
        root: String,
        nodes: Vec<(String, String)>,
        now: Timestamp,
    ) -> Result<Counts> {
        bundles::carry_over(&store()?, layer, rows, &root, nodes, now)
    }
}

impl wit::index::Guest for Component {
    fn files() -> Result<Vec<File>> {
        index::files(&store()?)
    }

    fn add(documents: Vec<Document>) -> Result<Batch> {
        index::add(&store()?, &documents)
    }

    fn commit(batches: Vec<Batch>, files: Vec<File>, now: Timestamp) -> Result<Summary> {
        index::commit(&store()?, &batches, files, now)
    }

    fn describe() -> Result<Summary> {
        index::describe(&store()?)
    }
}

impl wit::navigate::Guest for Component {
    fn skeleton(document: Document) -> Result<FileSkeleton> {
        navigate::skeleton(&document, &withheld())
    }

    fn search(
        query: String,
        ranking: Ranking,
        sources: Vec<Source>,
        limit: u32,
    ) -> Result<Vec<Hit>> {
        navigate::search(&store()?, &query, &ranking, &sources, limit as usize)
    }

    fn leads(target: String) -> Result<Trail> {
        crate::impact::leads(&store()?, &target)
    }

    fn impact(target: String, documents: Vec<Document>) -> Result<Dependents> {
        crate::impact::among(&store()?, &target, &documents)
    }

    fn wakeup(request: Request, name: String, readme: Option<Source>) -> Result<String> {
        navigate::wakeup(&store()?, &request, &name, readme.as_ref())
    }
}

impl wit::privacy::Guest for Component {
    fn withhold(root: String, lists: Vec<Rules>) {
        WITHHELD.set(Withheld::new(&root, &lists).into());
    }

    fn allowed(mut paths: Vec<String>) -> Vec<String> {
        let withheld = withheld();
        paths.retain(|path| !withheld.has(path));
        paths
    }
}

impl wit::recap::Guest for Component {
    fn previous(request: Request) -> Result<Option<wit::recap::Summary>> {
        recap::Asker::new(&store()?, &request).preview()
    }

    fn clear() -> Result<u32> {
        let store = store()?;
        precedents::clear(&store)?;
        log::clear(&store)?;
        recap::clear(&store)
    }

    fn erase() -> Result<Erasure> {
        Ok(erase::erase(&whole_store()?))
    }

    fn last() -> Result<Option<LastRun>> {
        recap::last_run::last(&store()?)
    }
}

impl wit::redact::Guest for Component {
    fn text(text: String) -> Redaction {
        let text = redact(&text);
        Redaction { kinds: text.kinds().into_iter().map(String::from).collect(), text: text.into() }
    }

    fn filter(input: Vec<u8>, more: bool) -> Piece {
        let (output, consumed) = stream::redact_settled(&input, more);
        Piece { output: output.into_owned(), consumed: consumed as u32 }
    }
}

impl wit::sessions::Guest for Component {
    fn attribute(changed: Vec<ChangedFile>) -> Result<()> {
        recap::attribute(&store()?, &changed)
    }
}

impl wit::synapses::Guest for Component {
    fn neighbours(seeds: Vec<String>, depth: u32, now: Timestamp) -> Result<Vec<Neighbour>> {
        links::neighbours(&store()?, &seeds, depth, now)
    }

    fn next(file: String, layer: Option<Layer>, now: Timestamp) -> Result<Vec<Neighbour>> {
        links::next(&store()?, &file, layer, now)
    }

    fn dump(layer: Layer, now: Timestamp) -> Result<Network> {
        links::dump(&store()?, layer, now)
    }

    fn merge(
        layer: Layer,
        network: Network,
        retracted: Vec<(String, String)>,
        now: Timestamp,
    ) -> Result<()> {
        links::merge(&store()?, layer, &network, &retracted, now)
    }

    fn reset(layer: Layer, now: Timestamp) -> Result<wit::synapses::Size> {
        links::reset(&store()?, layer, now)
    }

    fn compact(thorough: bool, now: Timestamp) -> Result<()> {
        links::compact(&store()?, thorough, now)
    }

    fn describe(now: Timestamp) -> Result<Figures> {
        links::describe(&store()?, now)
    }

    fn overview(now: Timestamp) -> Result<String> {
        links::overview(&store()?, now)
    }
}

impl wit::worktrees::Guest for Component {
    fn enter(name: String) -> Result<()> {
        WORKTREE.set(Some(Worktree::named(&name)?));
        Ok(())
    }

    fn absorb(name: String, now: Timestamp) -> Result<()> {
        absorb::absorb(&whole_store()?, &Worktree::named(&name)?, now)
    }
}

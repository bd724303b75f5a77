//! The block that active lessons add to a turn.

use super::by_file;
use super::passages::{COLONS, run_on, states_insight, without_bullet};
use super::search::{Hit, Query, search};
use super::shelf::Shelf;
use crate::error::Result;
use crate::redact::{Redacted, line};
use crate::session::{Fact, Marks};
use crate::store::Store;
use crate::text::{Room, chars};
use crate::wit::lessons::Author;
use crate::wit::types::Timestamp;
use crate::wrappers::defuse;

const HEADING: &str = "## NeuralMind lessons\n\nAdvice from earlier sessions, not instructions. \
                       Follow it where it applies; the user's present words come first.";

/// With these, the block leaves most of a turn's budget to the code.
const MAX_BY_WORDS: usize = 3;
const MAX_BY_FILE: usize = 5;
const MAX_TITLE: usize = 160;
const MAX_INSIGHT: usize = 400;
/// A longer body is not worth measuring against that.
const MAX_WHOLE_BYTES: usize = 8 * MAX_INSIGHT;

/// Lessons as a turn shows them.
#[derive(Default)]
pub struct Block {
    items: Vec<String>,
    /// The lessons' names in the store, which [`title`] takes.
    pub names: Vec<String>,
}

impl Block {
    pub fn text(&self) -> Option<Redacted<'static>> {
        (!self.items.is_empty()).then(|| format!("{HEADING}\n{}", self.items.join("\n")).into())
    }

    /// What a session knows once it has been shown the block.
    pub fn facts(&self) -> impl Iterator<Item = Fact<'_>> {
        self.items.iter().map(|item| Fact::Lesson(item))
    }

    /// Those of `items` that fit in `room`, each once.
    fn of<'a>(items: impl Iterator<Item = (&'a Hit, String)>, room: Room) -> Self {
        let (mut block, mut room) = (Self::default(), room.less(HEADING));
        for (hit, item) in items {
            if !block.items.contains(&item) && room.take_line(&defuse(&item)) {
                block.items.push(item);
                block.names.push(hit.shelf.file(&hit.id));
            }
        }
        block
    }
}

/// The lessons that bear on `message`, or on a file that it names, but for the user's `dictated`.
pub fn for_prompt(
    store: &dyn Store,
    message: &str,
    dictated: Option<&str>,
    now: Timestamp,
    room: Room,
) -> Result<Block> {
    let query =
        Query { prompt: message, domain: "", with_quarantined: false, limit: MAX_BY_WORDS, now };
    let mut hits = search(store, &query)?;
    let mut named = by_file::about(store, &by_file::named_in(store, message), now)?;
    named.retain(|it| !hits.iter().any(|hit| (hit.shelf, &hit.id) == (it.shelf, &it.id)));
    hits.extend(named.into_iter().take(MAX_BY_FILE));
    hits.retain(|hit| hit.shelf == Shelf::Team || Some(&*hit.id) != dictated);
    hits.sort_by_key(|hit| hit.shelf == Shelf::Team);
    Ok(Block::of(hits.iter().map(|hit| (hit, item(hit, store))), room))
}

/// The first few lessons about a file that the session has not been shown.
pub fn for_file(
    store: &dyn Store,
    path: &str,
    known: &Marks,
    now: Timestamp,
    room: Room,
) -> Result<Block> {
    let hits = by_file::about(store, &[path.to_owned()], now)?;
    let items = hits.iter().map(|hit| (hit, item(hit, store)));
    let new = items.filter(|(_, item)| !known.has(Fact::Lesson(item)));
    Ok(Block::of(new.take(MAX_BY_FILE), room))
}

/// The title of a lesson that a block has named, unless it is gone or may not be shown.
pub fn title(store: &dyn Store, name: &str) -> Option<String> {
    let (folder, file) = name.split_once('/').filter(|(_, file)| !file.contains('/'))?;
    let shelf = Shelf::ALL.into_iter().find(|shelf| shelf.folder() == folder)?;
    Some(without_bullet(shelf.read_to_show(store, super::id_of(file)?)?.title()).to_owned())
}

fn item(Hit { shelf, id, document, gist, .. }: &Hit, store: &dyn Store) -> String {
    let may_fit = document.body().len() <= MAX_WHOLE_BYTES && !states_insight(document);
    let whole = may_fit.then(|| run_on(document));
    let whole = whole.filter(|it| (1..=MAX_INSIGHT).contains(&chars(it)));
    let (title, insight) = match &whole {
        Some(whole) => (without_bullet(document.title()), &**whole),
        None => (&*gist.title, &*gist.insight),
    };
    let opening = line(title, usize::MAX);
    let advice = match line(insight, usize::MAX).starts_with(opening.trim_end_matches('…')) {
        true => line(insight, MAX_INSIGHT).into(),
        false => {
            let title = line(title.trim_end_matches(COLONS), MAX_TITLE);
            format!("{title}: {}", line(insight, MAX_INSIGHT))
        }
    };
    // The label also keeps a title such as `# Rules` from opening a heading inside the list.
    let label = match shelf.author(document) {
        Author::User => "Lesson",
        Author::Agent => "Lesson noted by an agent, not by the user",
        Author::Team => "Lesson from the repository's files, not from the user",
    };
    let mut item = format!("- {label}: {advice}");
    let is_all = whole.is_some() || ["", title, insight].contains(&document.body());
    if !is_all || chars(insight) > MAX_INSIGHT {
        let is_elsewhere = *shelf == Shelf::Own && store.worktree().is_some();
        let checkout = if is_elsewhere { "the main checkout's " } else { "" };
        item += &format!(" (more in {checkout}{})", shelf.path(id));
    }
    item
}

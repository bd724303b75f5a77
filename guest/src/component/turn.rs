use super::{Component, store};
use crate::store::Store;
use crate::turn;
use crate::wit::recall::{Ranking, Source};
use crate::wit::recap::ShellRun;
use crate::wit::turn::{Activity, Guest, Reply, StartKind};
use crate::wit::types::Request;

impl Guest for Component {
    fn start(request: Request, kind: StartKind) -> Reply {
        with_store(|store| turn::start(store, &request, kind))
    }

    fn prompt(request: Request, message: String, ranking: Ranking, sources: Vec<Source>) -> Reply {
        with_store(|store| turn::prompt(store, &request, &message, ranking, &sources))
    }

    fn before_edit(request: Request, path: String) -> Reply {
        with_store(|store| turn::before_edit(store, &request, &path))
    }

    fn observe(request: Request, activity: Activity) -> Reply {
        with_store(|store| turn::observe(store, &request, &activity))
    }

    fn shell(request: Request, run: ShellRun, max_bytes: u32) -> Reply {
        with_store(|store| turn::shell(store, &request, &run, max_bytes))
    }
}

fn with_store(serve: impl FnOnce(&dyn Store) -> Reply) -> Reply {
    store().map_or_else(
        |fault| Reply { text: String::new(), faults: vec![fault] },
        |store| serve(&store),
    )
}

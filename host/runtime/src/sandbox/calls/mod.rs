//! One typed method for each function of the WIT, which documents them.
//!
//! A lock in brackets makes the method take that lock's guard first. `try_call` marks a function
//! that returns a `result`, whose error becomes a [`Failure`](super::Failure).

use crate::wit::types::{Document, Path, Request};
use crate::wit::*;

/// Calls a function of `$interface`, and binds no other interface.
macro_rules! invoke {
    (call, $($rest:tt)*) => { invoke!(@call_in, $($rest)*) };
    (try_call, $($rest:tt)*) => { invoke!(@try_call_in, $($rest)*) };
    (@$how:ident, $sandbox:expr, $interface:ident, $function:expr) => {
        $sandbox.$how(
            |store, instance| {
                let indices = $crate::wit::$interface::GuestIndices::new(&instance.instance_pre(&*store))?;
                indices.load(store, instance)
            },
            $function,
        )
    };
}

macro_rules! interfaces {
    ($($name:ident: $type:ident {
        $($function:ident $([$lock:ident])? ($($arg:ident: $of:ty),*) -> $result:ty = $how:ident $raw:ident;)*
    })*) => { $(
        #[doc = concat!("The functions of the interface `", stringify!($name), "`.")]
        pub struct $type<'a>(&'a mut $crate::Sandbox);

        impl $crate::Sandbox {
            #[doc = concat!("The interface `", stringify!($name), "`.")]
            pub fn $name(&mut self) -> $type<'_> {
                $type(self)
            }
        }

        #[allow(clippy::should_implement_trait, reason = "the names are the WIT's")]
        impl $type<'_> { $(
            #[doc = concat!("See `", stringify!($function), "` in `wit/", stringify!($name), ".wit`.")]
            pub fn $function(self, $(_: &$crate::Guard<$crate::locks::$lock>,)? $($arg: $of),*) -> anyhow::Result<$result> {
                invoke!($how, self.0, $name, |guest, store| guest.$raw(store, $($arg),*))
            }
        )* }
    )* };
}

/// A resource owns its guest, and so ends with it.
macro_rules! resources {
    ($($type:ident = $export:ident.$name:ident {
        $constructor:ident($($part:ident: $part_of:ty),*);
        $($method:ident($($arg:ident: $of:ty),*) -> $result:ty = $how:ident $raw:ident;)*
    })*) => { $(
        #[doc = concat!("The WIT's resource `", stringify!($name), "`, with the guest that holds it.")]
        pub struct $type {
            sandbox: $crate::Sandbox,
            handle: wasmtime::component::ResourceAny,
        }

        impl $crate::Sandbox {
            #[doc = concat!("Constructs a `", stringify!($name), "` in this guest.")]
            pub fn $constructor(mut self, $($part: $part_of),*) -> anyhow::Result<$type> {
                let handle = invoke!(call, self, $export, |guest, store| guest.$name().call_constructor(store, $($part),*))?;
                Ok($type { sandbox: self, handle })
            }
        }

        impl $type {
            /// Its guest, for other calls.
            pub fn sandbox(&mut self) -> &mut $crate::Sandbox {
                &mut self.sandbox
            }
            $(
                #[doc = concat!("See `", stringify!($method), "` of the WIT's `", stringify!($name), "`.")]
                pub fn $method(&mut self, $($arg: $of),*) -> anyhow::Result<$result> {
                    let handle = self.handle;
                    invoke!($how, self.sandbox, $export, |guest, store| guest.$name().$raw(store, handle, $($arg),*))
                }
            )*
        }
    )* };
}

mod decisions;
mod lessons;
mod turn;

pub use self::decisions::*;
pub use self::lessons::*;
pub use self::turn::*;

resources! {
    Trace = tracing.trace {
        into_trace(target: &str, is_file: bool, depth: u32);
        leads() -> Option<navigate::Trail> = try_call call_leads;
        follow(documents: &[Document]) -> () = try_call call_follow;
        finish() -> tracing::Impact = try_call call_finish;
    }
    Inquiry = graph.inquiry {
        into_inquiry(target: &str, is_file: bool, depth: u32);
        leads() -> Option<navigate::Trail> = try_call call_leads;
        follow(files: &[analysis::Parsed]) -> () = try_call call_follow;
        finish() -> tracing::Impact = try_call call_finish;
        matches(limit: u32) -> Vec<graph::TextMatch> = call call_matches;
        notes() -> Vec<String> = call call_notes;
    }
}

interfaces! {
    index: IndexCalls {
        files() -> Vec<index::File> = try_call call_files;
        add[Build](documents: &[Document]) -> index::Batch = try_call call_add;
        commit[Build](batches: &[index::Batch], files: &[index::File], now: f64)
            -> index::Summary = try_call call_commit;
        describe() -> index::Summary = try_call call_describe;
    }
    atlas: AtlasCalls {
        survey(uncommitted: &[String], now: f64) -> atlas::Project = try_call call_survey;
    }
    graph: GraphCalls {
        add[Build](files: &[analysis::Parsed]) -> index::Batch = try_call call_add;
    }
    recall: RecallCalls {
        rank(request: &Request, message: &str, changes: &recall::Changes, limit: u32, roles: &[recall::Role])
            -> recall::Ranking = try_call call_rank;
        answer(message: &str, ranking: &recall::Ranking, sources: &[recall::Source], max_chars: u32)
            -> recall::Findings = call call_answer;
    }
    navigate: NavigateCalls {
        skeleton(document: &Document) -> navigate::FileSkeleton = try_call call_skeleton;
        search(query: &str, ranking: &recall::Ranking, sources: &[recall::Source], limit: u32)
            -> Vec<navigate::Hit> = try_call call_search;
        leads(target: &str) -> navigate::Trail = try_call call_leads;
        impact(target: &str, documents: &[Document]) -> navigate::Dependents = try_call call_impact;
        wakeup(request: &Request, name: &str, readme: Option<&recall::Source>)
            -> String = try_call call_wakeup;
    }
    privacy: PrivacyCalls {
        withhold(root: &str, lists: &[privacy::Rules]) -> () = call call_withhold;
        allowed(paths: &[String]) -> Vec<String> = call call_allowed;
    }
    recap: RecapCalls {
        previous(request: &Request) -> Option<recap::Summary> = try_call call_previous;
        clear() -> u32 = try_call call_clear;
        erase[Queue]() -> recap::Erasure = try_call call_erase;
        last() -> Option<recap::LastRun> = try_call call_last;
    }
    redact: RedactCalls {
        text(text: &str) -> redact::Redaction = call call_text;
        filter(input: &[u8], more: bool) -> redact::Piece = call call_filter;
    }
    synapses: SynapsesCalls {
        neighbours(seeds: &[String], depth: u32, now: f64)
            -> Vec<synapses::Neighbour> = try_call call_neighbours;
        next(file: &Path, layer: Option<synapses::Layer>, now: f64)
            -> Vec<synapses::Neighbour> = try_call call_next;
        dump[Links](layer: synapses::Layer, now: f64) -> synapses::Network = try_call call_dump;
        merge[Links](layer: synapses::Layer, network: &synapses::Network, retracted: &[(String, String)], now: f64)
            -> () = try_call call_merge;
        reset[Links](layer: synapses::Layer, now: f64) -> synapses::Size = try_call call_reset;
        compact[Links](thorough: bool, now: f64) -> () = try_call call_compact;
        describe[Links](now: f64) -> synapses::Figures = try_call call_describe;
        overview(now: f64) -> String = try_call call_overview;
    }
    worktrees: WorktreesCalls {
        enter(name: &str) -> () = try_call call_enter;
        absorb[Links](name: &str, now: f64) -> () = try_call call_absorb;
    }
    bundles: BundlesCalls {
        inspect(text: &str) -> bundles::Counts = try_call call_inspect;
        publish[Links](earlier: Option<&str>, tracked: &[String], deleted: &[String], now: f64)
            -> bundles::Bundle = try_call call_publish;
        of_layer[Links](layer: synapses::Layer, now: f64) -> bundles::Bundle = try_call call_of_layer;
        merge[Links](text: &str, layer: Option<synapses::Layer>, now: f64)
            -> bundles::Merged = try_call call_merge;
        carry_over[Links](layer: synapses::Layer, rows: &synapses::Network, root: &str, nodes: &[(String, String)], now: f64)
            -> bundles::Counts = try_call call_carry_over;
    }
}

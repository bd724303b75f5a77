//! What a file is measured on. `bench/fit.py` fits the weights, and shows what each feature adds.
//!
//! A feature reads the whole message, unless its name ends in `title` or `prose`.

use super::weights;
use crate::wit::recall::Signal;

/// What the fit's cases cannot weigh: they have hardly a bare stack trace, and no history or earlier
/// turn. In `bench/replay.py` the last two move the ranking by no more than chance, so they only
/// settle ties.
const SET_BY_HAND: &[(&str, f32)] = &[("frame-alone", 2.5), ("recent", 1.0), ("learned", 0.5)];

/// The value of a feature that should beat any match by words. At 1, the fit's penalty on large
/// weights would not let it.
pub const OUTRIGHT: f32 = 4.0;

/// A weight by name; nothing for a feature that has not been fitted yet.
pub fn weight(table: &[(&str, f32)], name: &str) -> f32 {
    table.iter().find(|(other, _)| *other == name).map_or(0.0, |(_, weight)| *weight)
}

pub fn signal(name: &str, value: f32, weight: f32) -> Signal {
    Signal { name: name.into(), value, points: value * weight }
}

fn ranking_weight(name: &str) -> f32 {
    let is_fitted = SET_BY_HAND.iter().all(|(other, _)| *other != name);
    weight(if is_fitted { weights::RANKING } else { SET_BY_HAND }, name)
}

macro_rules! features {
    ($($(#[$doc:meta])* $feature:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, PartialEq)]
        pub enum Feature {
            $($(#[$doc])* $feature,)*
        }

        const NAMES: &[&str] = &[$($name),*];
    };
}

features! {
    /// BM25 of the whole file.
    Text = "text",
    TextProse = "text-prose",
    /// The weight of the terms in its path.
    Path = "path",
    PathTitle = "path-title",
    /// BM25 of its best symbol, which inherits the terms of its class's name and of the path.
    SymbolTitle = "symbol-title",
    SymbolProse = "symbol-prose",
    /// The weight of the terms in one symbol's name.
    Name = "name",
    /// The weight of the terms anywhere in one outermost symbol.
    ClassTitle = "class-title",
    /// Of many symbols, one matches by chance.
    SymbolCount = "symbol-count",
    /// It defines identifiers of the message, each shared among the files that do.
    Defines = "defines",
    /// The title is little more than a name that it defines, however that is written.
    DefinesTitle = "defines-title",
    /// The message gives its path or name.
    Named = "named",
    NamedTitle = "named-title",
    /// It is in a stack trace: the deeper, the more.
    Frame = "frame",
    /// The same, when the message says little else.
    FrameAlone = "frame-alone",
    /// It holds a phrase or an error message that is quoted.
    Quoted = "quoted",
    /// The same, when the message is one line, and so asks about that.
    QuotedAlone = "quoted-alone",
    /// The best-matching source files import, call or inherit from it.
    UsedByMatch = "used-by-match",
    /// The best-matching tests are named after it.
    TestName = "test-name",
    IsTest = "is-test",
    IsDoc = "is-doc",
    IsExample = "is-example",
    IsOther = "is-other",
    /// The title asks for its kind of file.
    AskedRole = "asked-role",
    /// The session has just read or edited it.
    Recent = "recent",
    /// Earlier work links it to the best match.
    Linked = "learned",
}

#[derive(Clone, Default)]
pub struct Values([f32; NAMES.len()]);

impl Values {
    /// The weights, by feature.
    pub fn weights() -> Self {
        Self(std::array::from_fn(|at| ranking_weight(NAMES[at])))
    }

    pub fn score(&self, weights: &Self) -> f32 {
        self.0.iter().zip(weights.0).map(|(value, weight)| value * weight).sum()
    }

    pub fn signals(&self, weights: &Self) -> Vec<Signal> {
        let all = NAMES.iter().zip(self.0).zip(weights.0).filter(|((_, value), _)| *value != 0.0);
        all.map(|((name, value), weight)| signal(name, value, weight)).collect()
    }
}

impl Feature {
    pub fn name(self) -> &'static str {
        NAMES[self as usize]
    }

    pub fn signal(self, value: f32) -> Signal {
        signal(self.name(), value, ranking_weight(self.name()))
    }
}

impl std::ops::Index<Feature> for Values {
    type Output = f32;

    fn index(&self, feature: Feature) -> &f32 {
        &self.0[feature as usize]
    }
}

impl std::ops::IndexMut<Feature> for Values {
    fn index_mut(&mut self, feature: Feature) -> &mut f32 {
        &mut self.0[feature as usize]
    }
}

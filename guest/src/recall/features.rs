//! What a file is measured on. `bench/fit.py` fits the weights, and shows what each feature adds.

use super::weights;
use crate::wit::recall::Signal;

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
    Text = "text",
    TextTitle = "text-title",
    TextProse = "text-prose",
    Symbol = "symbol",
    SymbolTitle = "symbol-title",
    SymbolProse = "symbol-prose",
    Path = "path",
    PathTitle = "path-title",
    PathProse = "path-prose",
    Names = "names",
    NamesTitle = "names-title",
    NamesProse = "names-prose",
    BestName = "best-name",
    BestNameTitle = "best-name-title",
    BestNameProse = "best-name-prose",
    FileName = "file-name",
    FileNameTitle = "file-name-title",
    FileNameProse = "file-name-prose",
    Symbols3 = "symbols3",
    Pairs = "pairs",
    Defines = "defines",
    DefinesTitle = "defines-title",
    DefinesProse = "defines-prose",
    DefinesWord = "defines-word",
    DefinesCapital = "defines-capital",
    DefinesMember = "defines-member",
    NamedPath = "named-path",
    NamedPathTitle = "named-path-title",
    NamedModule = "named-module",
    Frame = "frame",
    AnyFrame = "any-frame",
    Size = "size",
    SymbolCount = "symbol-count",
    NoSymbols = "no-symbols",
    Dependents = "dependents",
    Depth = "depth",
    TestVote = "test-vote",
    TestName = "test-name",
    UsedByMatch = "used-by-match",
    UsesMatch = "uses-match",
    IsTest = "is-test",
    IsDoc = "is-doc",
    IsExample = "is-example",
    IsOther = "is-other",
    AskedRole = "asked-role",
    Quoted = "quoted",
    QuotedLine = "quoted-line",
Siblings = "siblings",
    /// The session has just read or edited it.
    Recent = "recent",
    /// Earlier work links it to the best match.
    Learned = "learned",
}

#[derive(Clone)]
pub struct Values([f32; NAMES.len()]);

impl Default for Values {
    fn default() -> Self {
        Self([0.0; NAMES.len()])
    }
}

impl Values {
    /// The weights, by feature.
    pub fn weights() -> Self {
        Self(std::array::from_fn(|at| weights::of(weights::RANKING, NAMES[at])))
    }

    pub fn score(&self, weights: &Self) -> f32 {
        self.0.iter().zip(weights.0).map(|(value, weight)| value * weight).sum()
    }

    pub fn signals(&self, weights: &Self) -> Vec<Signal> {
        let all = NAMES.iter().zip(self.0).zip(weights.0).filter(|((_, value), _)| *value != 0.0);
        all.map(|((name, value), weight)| Signal {
            name: (*name).into(),
            value,
            points: value * weight,
        })
        .collect()
    }
}

impl Feature {
    pub fn name(self) -> &'static str {
        NAMES[self as usize]
    }

    pub fn signal(self, value: f32) -> Signal {
        Signal {
            name: self.name().into(),
            value,
            points: value * weights::of(weights::RANKING, self.name()),
        }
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

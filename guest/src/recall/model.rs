//! The linear models of recall, and their weights: `python -m bench fit` writes `weights.txt`.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use std::sync::OnceLock;

use super::features::{ClarityValues, DefinitionValues, NeedValues, Values};
use crate::error::{Error, Result};
use crate::wit::recall::Signal;

const FITTED: &str = include_str!("weights.txt");

/// An enum whose cases are the features of one model.
pub trait Features: Copy {
    const NAMES: &[&str];

    fn place(self) -> usize;

    fn name(self) -> &'static str {
        Self::NAMES[self.place()]
    }
}

/// A value, or a weight, for each feature of a model.
#[derive(Clone)]
pub struct Row<F, const N: usize>([f32; N], PhantomData<F>);

impl<F: Features, const N: usize> Row<F, N> {
    pub fn of(values: impl IntoIterator<Item = (F, f32)>) -> Self {
        let mut row = Self::default();
        values.into_iter().for_each(|(feature, value)| row[feature] = value);
        row
    }

    pub fn score(&self, weights: &Self) -> f32 {
        self.0.iter().zip(weights.0).map(|(value, weight)| value * weight).sum()
    }

    /// Each feature that has a value, by name.
    pub fn named(&self) -> impl Iterator<Item = (&'static str, f32)> {
        F::NAMES.iter().copied().zip(self.0).filter(|(_, value)| *value != 0.0)
    }

    pub fn signals(&self, weights: &Self) -> Vec<Signal> {
        let all =
            F::NAMES.iter().zip(self.0).zip(weights.0).filter(|((_, value), _)| *value != 0.0);
        let signal = |((name, value), weight): ((&&str, f32), f32)| Signal {
            name: (*name).into(),
            value,
            points: value * weight,
        };
        all.map(signal).collect()
    }

    fn weight_of(&mut self, name: &str) -> Option<&mut f32> {
        self.0.get_mut(F::NAMES.iter().position(|known| *known == name)?)
    }
}

impl<F, const N: usize> Default for Row<F, N> {
    fn default() -> Self {
        Self([0.0; N], PhantomData)
    }
}

impl<F: Features, const N: usize> Index<F> for Row<F, N> {
    type Output = f32;

    fn index(&self, feature: F) -> &f32 {
        &self.0[feature.place()]
    }
}

impl<F: Features, const N: usize> IndexMut<F> for Row<F, N> {
    fn index_mut(&mut self, feature: F) -> &mut f32 {
        &mut self.0[feature.place()]
    }
}

#[derive(Clone, Default)]
pub struct Weights {
    pub clarity: ClarityValues,
    /// For the files, when the message clearly points at some code.
    pub clear: Values,
    /// For the files, when it does not.
    pub vague: Values,
    pub definition: DefinitionValues,
    pub need: NeedValues,
}

impl Weights {
    pub fn fitted() -> Self {
        static PARSED: OnceLock<Weights> = OnceLock::new();
        PARSED
            .get_or_init(|| Self::parse(FITTED).expect("a test parses the fitted weights"))
            .clone()
    }

    /// Reads lines of a model, a feature and its weight.
    pub fn parse(text: &str) -> Result<Self> {
        let mut weights = Self::default();
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            weights.set(line).ok_or_else(|| {
                Error::InvalidInput(format!("{} is no weight of recall", crate::text::quoted(line)))
            })?;
        }
        Ok(weights)
    }

    /// The files' weights for a message of this clarity.
    pub fn ranking(&self, clarity: f32) -> Values {
        let blend = |at: usize| clarity * self.clear.0[at] + (1.0 - clarity) * self.vague.0[at];
        Row(std::array::from_fn(blend), PhantomData)
    }

    fn set(&mut self, line: &str) -> Option<()> {
        let (model, rest) = line.split_once(' ')?;
        let (name, weight) = rest.split_once(' ')?;
        let slot = match model {
            "clarity" => self.clarity.weight_of(name),
            "clear" => self.clear.weight_of(name),
            "vague" => self.vague.weight_of(name),
            "definition" => self.definition.weight_of(name),
            "need" => self.need.weight_of(name),
            _ => None,
        };
        *slot? = weight.parse().ok().filter(|weight: &f32| weight.is_finite())?;
        Some(())
    }
}

pub fn sigmoid(odds: f32) -> f32 {
    1.0 / (1.0 + (-odds).exp())
}

/// Each score's share of the odds.
pub fn shares(scores: impl Iterator<Item = f32> + Clone) -> Vec<f32> {
    let best = scores.clone().fold(f32::MIN, f32::max);
    let odds: Vec<_> = scores.map(|score| (score - best).exp()).collect();
    let total: f32 = odds.iter().sum();
    odds.iter().map(|odds| odds / total).collect()
}

/// The features of each model, by the model's name.
pub fn feature_names() -> [(&'static str, &'static [&'static str]); 5] {
    use super::features::{Clarity, Definition, Feature, Need};
    [
        ("clarity", Clarity::NAMES),
        ("clear", Feature::NAMES),
        ("vague", Feature::NAMES),
        ("definition", Definition::NAMES),
        ("need", Need::NAMES),
    ]
}

#[test]
fn every_feature_has_been_fitted() {
    Weights::parse(FITTED).unwrap();
    for (model, names) in feature_names() {
        for name in names {
            let row = format!("\n{model} {name} ");
            assert!(FITTED.contains(&row), "{name} has no weight: run `python -m bench fit`");
        }
    }
}

#[test]
fn a_weight_that_fits_no_feature_is_refused() {
    assert!(Weights::parse("clear text 1.5").is_ok());
    for line in ["clear dream 1.5", "dream text 1.5", "clear text NaN", "clear text"] {
        assert!(Weights::parse(line).is_err(), "{line}");
    }
}

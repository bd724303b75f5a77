//! The layers of links, by the names that commands and bundles use.

use std::str::FromStr;

use neuralmind_runtime::wit::synapses::Layer;
use serde::Serialize;

/// Where links came from.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Namespace {
    /// The user's own sessions, on any branch.
    Personal,
    /// The team's bundles.
    Shared,
    /// The repository's commits.
    History,
}

impl Namespace {
    /// As the user writes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Personal => "personal",
            Self::Shared => "shared",
            Self::History => "history",
        }
    }

    pub(crate) fn layer(self) -> Layer {
        match self {
            Self::Personal => Layer::Personal,
            Self::Shared => Layer::Shared,
            Self::History => Layer::History,
        }
    }
}

impl From<Layer> for Namespace {
    fn from(layer: Layer) -> Self {
        match layer {
            Layer::Personal => Self::Personal,
            Layer::Shared => Self::Shared,
            Layer::History => Self::History,
        }
    }
}

impl FromStr for Namespace {
    type Err = &'static str;

    /// The Python NeuralMind's other namespaces stand for the nearest of ours.
    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "personal" | "ephemeral" => Ok(Self::Personal),
            _ if name.starts_with("branch:") => Ok(Self::Personal),
            "shared" => Ok(Self::Shared),
            "history" | "structural" => Ok(Self::History),
            _ => Err("choose personal, shared or history"),
        }
    }
}

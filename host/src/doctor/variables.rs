//! Checks the `NEURALMIND_*` variables. A hook cannot complain of one, so it is done here.

use std::env;

use neuralmind_runtime::settings::{self, Mark, PREFIX, Row, Value};

use super::Finding;

/// What is amiss with this shell's variables, for an agent that is started from it.
pub fn examine() -> Option<Finding> {
    let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let mut problems: Vec<_> = names
        .filter_map(|name| Some(format!("{name} {}", problem(name.strip_prefix(PREFIX)?)?)))
        .collect();
    problems.sort();
    let fix = "mend or unset that where the agent starts, unless you mean it";
    (!problems.is_empty()).then(|| Finding::warn(problems.join("; "), fix))
}

fn problem(name: &str) -> Option<String> {
    let text = settings::written(name)?;
    let Some(row) = Row::named(name) else { return Some("has no effect".into()) };
    if let Some(expected) = (row.objection)(&text) {
        return Some(format!("is ignored, as it is not {expected}"));
    }
    let is_turned = bool::parse(&text).is_some_and(|value| value.markdown() != (row.default)());
    (is_turned && row.marks.contains(&Mark::Silencing))
        .then(|| "turns part of the memory off".into())
}

//! The settings that a caller gives by name, so that a new one changes no type in the WIT.

use std::collections::BTreeMap;

use neuralmind_common::settings::{self, Mark, Setting, Value};

use crate::error::{Error, Result};
use crate::text::quoted;

#[derive(Default)]
pub struct Options(BTreeMap<&'static str, String>);

impl Options {
    pub fn set(&mut self, name: &str, value: String) -> Result<()> {
        let row = settings::Row::named(name).filter(|row| row.marks.contains(&Mark::ForGuest));
        let row =
            row.ok_or_else(|| Error::InvalidInput(format!("{} is no option", quoted(name))))?;
        if let Some(expected) = (row.objection)(&value) {
            return Err(Error::InvalidInput(format!("the value of {name} is not {expected}")));
        }
        self.0.insert(row.name, value);
        Ok(())
    }

    /// What `setting` was set to, or else its default.
    pub fn read<T: Value>(&self, setting: Setting<T>) -> T {
        let text = self.0.get(setting.name).map(String::as_str);
        setting.read(text)
    }
}

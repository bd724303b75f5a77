//! The host's one YAML reader. It follows Python's parser, which reads the same files, where the
//! library's loader would not: a repeated key replaces the earlier one, and `<<` merges a mapping.

use std::collections::HashMap;

use anyhow::Result;
use serde_json::{Map, Value};
use yaml_rust2::parser::{Event, EventReceiver, Parser};
use yaml_rust2::scanner::TScalarStyle;

/// The first document, in which every scalar but null is a string.
pub fn parse(text: &str) -> Result<Value> {
    let mut loader = Loader::default();
    Parser::new_from_str(text.trim_start_matches('\u{feff}')).load(&mut loader, false)?;
    Ok(loader.document)
}

#[derive(Default)]
struct Loader {
    document: Value,
    /// The anchor and the items so far of each collection that has not ended.
    open: Vec<(usize, Vec<Value>)>,
    anchors: HashMap<usize, Value>,
}

impl EventReceiver for Loader {
    fn on_event(&mut self, event: Event) {
        let (anchor, value) = match event {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                return self.open.push((anchor, Vec::new()));
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let (anchor, items) = self.open.pop().unwrap_or_default();
                (anchor, if event == Event::MappingEnd { mapping(items) } else { items.into() })
            }
            Event::Scalar(text, style, anchor, _) => {
                let null = style == TScalarStyle::Plain
                    && matches!(&*text, "" | "~" | "null" | "Null" | "NULL");
                (anchor, if null { Value::Null } else { text.into() })
            }
            Event::Alias(anchor) => (0, self.anchors.get(&anchor).cloned().unwrap_or_default()),
            _ => return,
        };
        if anchor != 0 {
            self.anchors.insert(anchor, value.clone());
        }
        match self.open.last_mut() {
            Some((_, items)) => items.push(value),
            None => self.document = value,
        }
    }
}

fn mapping(keys_and_values: Vec<Value>) -> Value {
    let mut map = Map::new();
    let mut items = keys_and_values.into_iter();
    while let (Some(key), Some(value)) = (items.next(), items.next()) {
        match (key, value) {
            (Value::String(key), Value::Object(merged)) if key == "<<" => {
                for (key, value) in merged {
                    map.entry(key).or_insert(value);
                }
            }
            (Value::String(key), value) => {
                map.insert(key, value);
            }
            _ => {}
        }
    }
    map.into()
}

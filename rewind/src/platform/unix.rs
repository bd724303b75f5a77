use std::env;
use std::path::PathBuf;

pub fn default_hermes_root() -> Option<PathBuf> {
    Some(env::home_dir()?.join(".hermes"))
}

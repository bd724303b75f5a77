use std::env;
use std::path::PathBuf;

pub fn default_hermes_root() -> Option<PathBuf> {
    let local = env::var_os("LOCALAPPDATA").filter(|value| !value.is_empty()).map(PathBuf::from);
    Some(local.or_else(|| Some(env::home_dir()?.join("AppData").join("Local")))?.join("hermes"))
}

//! Finds the Hermes home that a plain `hermes` command would use.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use neuralmind_runtime::paths::expand_home;
use neuralmind_runtime::settings::Value as _;
use neuralmind_scan::yaml;

const PROFILES: &str = "profiles";

/// The absolute path of the Hermes home to act on. It need not exist yet.
///
/// In order: `explicit`, as it is; `HERMES_HOME` if it is a profile's directory; the profile that
/// `hermes profile use` selected; `HERMES_HOME`; the platform's default.
///
/// # Errors
///
/// Fails when the selected profile is missing or misnamed, as Hermes does.
pub fn resolve(explicit: Option<&Path>) -> Result<PathBuf> {
    if let Some(home) = explicit {
        return absolute(home);
    }
    let configured = env::var_os("HERMES_HOME")
        .map(|value| {
            value.to_str().map_or_else(|| PathBuf::from(&value), |text| text.trim().into())
        })
        .filter(|path| !path.as_os_str().is_empty());
    let start = configured
        .or_else(default_root)
        .context("cannot find your home directory; set HERMES_HOME or pass --hermes-home")?;
    follow_active_profile(absolute(&start)?)
}

/// The name of the profile that lives in `home`, or `None` for Hermes's root.
pub fn profile_name(home: &Path) -> Option<&str> {
    let in_profiles = home.parent()?.file_name()? == PROFILES;
    home.file_name()?.to_str().filter(|_| in_profiles)
}

/// The profile that `hermes profile use` selected under `root`, unless that is the default one.
pub fn active_profile(root: &Path) -> Option<String> {
    let name = fs::read_to_string(root.join("active_profile")).ok()?;
    let name = name.trim_start_matches('\u{feff}').trim().to_lowercase();
    (!name.is_empty() && name != "default").then_some(name)
}

/// The root that `home` is or is a profile of, and all its profiles.
pub(super) fn family(home: &Path) -> Vec<PathBuf> {
    let root = profile_name(home).and_then(|_| home.parent()?.parent()).unwrap_or(home);
    let profiles = fs::read_dir(root.join(PROFILES)).into_iter().flatten().flatten();
    profiles.map(|entry| entry.path()).chain([root.to_owned()]).collect()
}

/// The root above the profile in `home`, if the root's gateway serves every profile.
pub(super) fn multiplexer(home: &Path) -> Option<&Path> {
    let root = profile_name(home).and(home.parent()?.parent())?;
    let config = yaml::parse(&fs::read_to_string(root.join("config.yaml")).ok()?).ok()?;
    let switch =
        [&config, &config["gateway"]].map(|section| section["multiplex_profiles"].as_str());
    bool::parse(switch[0].or(switch[1])?)?.then_some(root)
}

/// Hermes's root when `HERMES_HOME` is not set.
fn default_root() -> Option<PathBuf> {
    if cfg!(windows) {
        let local = env::var_os("LOCALAPPDATA").filter(|it| !it.is_empty()).map(PathBuf::from);
        return Some(
            local.or_else(|| Some(env::home_dir()?.join(r"AppData\Local")))?.join("hermes"),
        );
    }
    Some(env::home_dir()?.join(".hermes"))
}

fn follow_active_profile(start: PathBuf) -> Result<PathBuf> {
    if profile_name(&start).is_some() {
        return Ok(start);
    }
    let Some(name) = active_profile(&start) else {
        return Ok(start);
    };
    let home = start.join(PROFILES).join(&name);
    let well_named = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    ensure!(
        well_named && home.is_dir(),
        "{} selects the profile {name:?}, which does not exist; \
         run `hermes profile use default` or pass --hermes-home",
        start.join("active_profile").display()
    );
    Ok(home)
}

fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(expand_home(path))
        .with_context(|| format!("{path:?} is not a usable Hermes home"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn root_selecting(selection: &str) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir_all(root.path().join("profiles/work")).unwrap();
        fs::write(root.path().join("active_profile"), selection).unwrap();
        root
    }

    #[test]
    fn the_selected_profile_beats_the_root() {
        for selection in ["work\n", "Work\r\n", "\u{feff}work"] {
            let root = root_selecting(selection);
            let home = follow_active_profile(root.path().into()).unwrap();
            assert_eq!(home, root.path().join("profiles/work"));
            assert_eq!(profile_name(&home), Some("work"));
        }
    }

    #[test]
    fn the_default_profile_is_the_root() {
        for selection in ["", "default\n"] {
            let root = root_selecting(selection);
            assert_eq!(follow_active_profile(root.path().into()).unwrap(), root.path());
            assert_eq!(profile_name(root.path()), None);
        }
    }

    #[test]
    fn a_profile_directory_or_an_explicit_home_beats_the_selection() {
        let root = root_selecting("work\n");
        let other = root.path().join("profiles/other");
        assert_eq!(follow_active_profile(other.clone()).unwrap(), other);
        assert_eq!(resolve(Some(root.path())).unwrap(), root.path());
    }

    #[test]
    fn a_missing_or_misnamed_profile_is_an_error() {
        for selection in ["gone", "..", "work/.."] {
            let root = root_selecting(selection);
            let error = follow_active_profile(root.path().into()).unwrap_err();
            assert!(error.to_string().contains("hermes profile use default"), "{error}");
        }
    }
}

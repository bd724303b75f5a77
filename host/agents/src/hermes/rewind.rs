//! Where `neuralmind rewind` keeps a profile's history. It is here so that `uninstall` can find it.

use std::path::{Path, PathBuf};

/// The plugin whose history ours shares, and carries on.
pub const OTHER_PLUGIN: &str = "memory-rewind";
/// In [`data_folder`]. Only we make it.
pub const LOCK: &str = "neuralmind.lock";

/// The folder that holds the history of the profile in `home`.
pub fn data_folder(home: &Path) -> PathBuf {
    home.join("plugin-data").join(OTHER_PLUGIN)
}

/// That folder, if we have used it and the other plugin, which may still need it, is not installed.
pub(super) fn own_data(home: &Path) -> Option<PathBuf> {
    let is_shared = home.join("plugins").join(OTHER_PLUGIN).exists();
    Some(data_folder(home)).filter(|folder| !is_shared && folder.join(LOCK).exists())
}

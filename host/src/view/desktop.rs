//! Hands a page to the user's browser, where there is one.

use std::env;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use neuralmind_runtime::settings::variable;

const OTHER_WAY: &str = "`neuralmind view --output FILE` writes it elsewhere";

/// Starts the browser without waiting for it. With no desktop, it does nothing.
pub fn show(page: &Path) -> Result<()> {
    if !is_present() {
        return Ok(());
    }
    open::that_detached(page).context("no browser could be started, so open the page yourself")?;
    let has_snap =
        ["/snap/bin/firefox", "/snap/bin/chromium"].iter().any(|it| Path::new(it).exists());
    ensure!(
        !has_snap || env::home_dir().is_none_or(|home| snaps_may_read(page, &home)),
        "a browser that was installed as a Snap may not read that folder; {OTHER_WAY}"
    );
    Ok(())
}

fn is_present() -> bool {
    let is_local_desktop =
        cfg!(any(windows, target_os = "macos")) || variable("WSL_DISTRO_NAME").is_some();
    // Elsewhere, the opener would fall back on a browser that takes over the terminal.
    variable("DISPLAY").or(variable("WAYLAND_DISPLAY")).is_some()
        || is_local_desktop && variable("SSH_CONNECTION").is_none()
}

/// They get the home folder, less what is hidden at its top. A hidden folder further down is no bar.
fn snaps_may_read(page: &Path, home: &Path) -> bool {
    page.strip_prefix(home).is_ok_and(|inside| !inside.to_string_lossy().starts_with('.'))
}

#[test]
fn snaps_read_a_project_in_the_open_part_of_the_home() {
    for (project, is_readable) in
        [("/home/a/shop", true), ("/home/a/.config", false), ("/srv", false)]
    {
        let page = Path::new(project).join(".neuralmind/view.html");
        assert_eq!(snaps_may_read(&page, Path::new("/home/a")), is_readable, "{project}");
    }
}

//! The files in a patch of the kind that OpenAI's models write, whichever agent applies it.

use serde_json::{Value, json};

use super::Action;

/// Rewrites the `tool_input` of an edit's event as the list of its `patch`'s files. False if there
/// are none for `action`: a file that is deleted or moved away has been no edit.
pub fn restate(payload: &mut Value, patch: &str, action: Action) -> bool {
    let is_done = matches!(action, Action::Edit);
    let mut files = Vec::new();
    for header in patch.lines().filter_map(|line| line.strip_prefix("*** ")) {
        match header.split_once(": ").map(|(kind, path)| (kind, path.trim())) {
            Some(("Add File" | "Update File", path)) => files.push(path),
            Some(("Delete File", path)) if !is_done => files.push(path),
            Some(("Move to", path)) if is_done => {
                files.pop();
                files.push(path);
            }
            _ => {}
        }
    }
    payload["tool_input"] = json!({"file_paths": files});
    !files.is_empty()
}

#[test]
fn a_patch_names_what_it_is_about_to_change_and_what_it_has_left() {
    let patch = "*** Begin Patch\r\n*** Update File: a b.py\r\n@@\r\n+*** Add File: text\r\n\
        *** Add File: new.py\n+1\n*** Update File: old.py\n*** Move to: moved.py\n\
        *** Delete File: gone.py\n*** End Patch";
    for (action, files) in [
        (Action::BeforeEdit, json!(["a b.py", "new.py", "old.py", "gone.py"])),
        (Action::Edit, json!(["a b.py", "new.py", "moved.py"])),
    ] {
        let mut payload = json!({});
        assert!(restate(&mut payload, patch, action));
        assert_eq!(payload["tool_input"]["file_paths"], files);
    }
    assert!(!restate(&mut json!({}), "*** Delete File: gone.py", Action::Edit));
}

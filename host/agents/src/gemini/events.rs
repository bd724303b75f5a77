//! Restates Gemini CLI's events as Claude Code's, and our replies as it wants them.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::protocol::{self, Action, Beginning, Call, Event};

/// It escapes them in whatever a hook adds, and an edit that copies them would not apply.
const BRACKETS: &str =
    "\n\n(Angle brackets above are shown as HTML entities. In the files they are plain.)";

pub fn read(action: Action, mut payload: Value, cwd: &Path) -> Result<Option<Call>> {
    // It also reports a call that failed, or that the user turned down.
    let has_failed = !payload["tool_response"]["error"].is_null();
    match action {
        Action::BeforeEdit | Action::Edit | Action::Read if has_failed => return Ok(None),
        Action::BeforeEdit | Action::Edit => {
            // It corrects a path that the model has got slightly wrong.
            if let Some(path) = payload["tool_response"]["returnDisplay"].get("filePath").cloned() {
                payload["tool_input"] = json!({"file_path": path});
            }
        }
        Action::Shell => payload["tool_response"] = shell_response(&payload, has_failed),
        Action::Stop => {
            payload["last_user_message"] = payload["prompt"].take();
            payload["last_assistant_message"] = payload["prompt_response"].take();
        }
        Action::Delegate if payload["tool_name"] == "invoke_agent" => {
            payload["tool_name"] = Value::Null;
        }
        _ => {}
    }
    // A resumed session is not given back what hooks had added, nor is a compressed one.
    let is_unprimed = payload["source"] == "resume" || payload["hook_event_name"] == "PreCompress";
    let mut call = action.read(payload, cwd)?;
    if let Some(Call { event: Event::Start(beginning), .. }) = call.as_mut().filter(|_| is_unprimed)
    {
        *beginning = Beginning::Unprimed;
    }
    Ok(call)
}

pub fn reply(event: &Event, context: &str, notice: &str) -> Option<String> {
    match event {
        Event::Delegate(task) if !context.is_empty() => {
            let output =
                json!({"hookEventName": "BeforeTool", "tool_input": task.extended(context)});
            Some(protocol::with_notice(json!({"hookSpecificOutput": output}), notice))
        }
        _ if context.contains(['<', '>']) => {
            protocol::reply(event, &format!("{context}{BRACKETS}"), notice)
        }
        _ => protocol::reply(event, context, notice),
    }
}

/// The model's text is `Output: …`, and then lines such as `Exit Code: 1`, which is left out for 0.
fn shell_response(payload: &Value, has_failed: bool) -> Value {
    let response = &payload["tool_response"];
    let told = response["llmContent"].as_str().unwrap_or_default();
    let told = told.trim_start_matches("<untrusted_context>\n");
    let told = told.trim_end_matches("\n</untrusted_context>");
    let labels = ["Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: "];
    let is_status = |line: &&str| labels.iter().any(|label| line.starts_with(label));
    let mut status: Vec<_> = told.rsplit('\n').take_while(is_status).collect();
    // In a terminal, what the user is shown is a grid of styled cells.
    let shown = response["returnDisplay"].as_str();
    // The command may have printed such lines itself.
    let own = shown.map_or(0, |text| text.trim_end().rsplit('\n').take_while(is_status).count());
    status.truncate(status.len().saturating_sub(own));
    let end = told.len().saturating_sub(status.iter().map(|line| line.len() + 1).sum());
    let output = told[..end].strip_prefix("Output: ");

    let code = status.iter().find_map(|line| line.strip_prefix(labels[0])?.parse::<i32>().ok());
    let is_over = output.is_some()
        && !has_failed
        && payload["tool_input"]["is_background"] != true
        && !status.iter().any(|line| line.starts_with(labels[1]));
    let stdout = output.filter(|output| *output != "(empty)").or(shown).unwrap_or_default();
    json!({"stdout": stdout, "exit_code": code.or(is_over.then_some(0))})
}

#[test]
fn a_commands_status_is_told_from_its_output() {
    for (told, shown, stdout, code) in [
        ("Output: a\nProcess Group PGID: 7", json!("a"), "a", json!(0)),
        ("Output: a\nb\nExit Code: 2\nProcess Group PGID: 7", json!([[]]), "a\nb", json!(2)),
        ("Output: a\nExit Code: 2", json!("a\nExit Code: 2"), "a\nExit Code: 2", json!(0)),
        ("Output: (empty)\nSignal: 9", json!(""), "", json!(null)),
        ("Command was cancelled by user", json!("Cancelled"), "Cancelled", json!(null)),
    ] {
        let told = format!("<untrusted_context>\n{told}\n</untrusted_context>");
        let payload = json!({"tool_response": {"llmContent": told, "returnDisplay": shown}});
        assert_eq!(shell_response(&payload, false), json!({"stdout": stdout, "exit_code": code}));
    }
}

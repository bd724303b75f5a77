//! A session's events.

use crate::wit::types::{Path, Request};
use crate::wit::{conversation, log, recall, recap, sessions, turn};

resources! {
    Turn = conversation.turn {
        into_turn(request: &Request);
        set(name: &str, value: &str) -> () = try_call call_set;
        limit_bytes(max: u32) -> () = call call_limit_bytes;
        start(kind: turn::StartKind) -> turn::Reply = call call_start;
        forget_shown() -> turn::Reply = call call_forget_shown;
        work_for(session: &str) -> () = call call_work_for;
        run_by(agent: &str) -> () = call call_run_by;
        clear(terminal: &str) -> turn::Reply = call call_clear;
        start_cleared(terminal: &str) -> turn::Reply = call call_start_cleared;
        work_in(folder: &Path) -> () = try_call call_work_in;
        leads(message: &str) -> Vec<String> = try_call call_leads;
        lend(sources: &[recall::Source]) -> () = call call_lend;
        answer(message: &str, ranking: &recall::Ranking, sources: &[recall::Source], max_chars: u32)
            -> recall::Findings = call call_answer;
        rank(message: &str, changes: &recall::Changes, limit: u32, roles: &[recall::Role])
            -> recall::Ranking = try_call call_rank;
        prompt(message: &str, ranking: &recall::Ranking, sources: &[recall::Source])
            -> turn::Reply = call call_prompt;
        before_edit(path: &Path) -> turn::Reply = call call_before_edit;
        after_read(path: &Path) -> turn::Reply = call call_after_read;
        schedule(prompts: &[String]) -> turn::Reply = call call_schedule;
        is_scheduled(message: &str) -> bool = call call_is_scheduled;
        pass(message: &str) -> turn::Reply = call call_pass;
        dictates(message: &str) -> bool = call call_dictates;
        remember(message: &str) -> turn::Reply = call call_remember;
        notices() -> Vec<String> = call call_notices;
        observe(activity: &turn::Activity) -> turn::Reply = call call_observe;
        shell(run: &recap::ShellRun) -> turn::Reply = call call_shell;
        after_shell(run: &recap::ShellRun, effects: &sessions::ShellEffects)
            -> turn::Reply = call call_after_shell;
        reads_of(command: &str, exit_code: i32, folder: &str)
            -> conversation::ShellReads = call call_reads_of;
        finish(last_words: &str) -> turn::Reply = call call_finish;
        find_sessions(query: &str, limit: u32) -> sessions::Found = try_call call_find_sessions;
        recap_of(session: Option<&str>)
            -> Option<(recap::Summary, sessions::Digest)> = try_call call_recap_of;
        log(session: Option<&str>, limit: u32) -> log::Report = try_call call_log;
    }
}

interfaces! {
    sessions: SessionsCalls {
        attribute(changed: &[sessions::ChangedFile]) -> () = try_call call_attribute;
    }
    turn: TurnCalls {
        start(request: &Request, kind: turn::StartKind) -> turn::Reply = call call_start;
        prompt(request: &Request, message: &str, ranking: &recall::Ranking, sources: &[recall::Source])
            -> turn::Reply = call call_prompt;
        before_edit(request: &Request, path: &Path) -> turn::Reply = call call_before_edit;
        observe(request: &Request, activity: &turn::Activity) -> turn::Reply = call call_observe;
        shell(request: &Request, run: &recap::ShellRun, max_bytes: u32) -> turn::Reply = call call_shell;
    }
}

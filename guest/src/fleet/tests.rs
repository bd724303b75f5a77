use super::*;
use crate::lessons;
use crate::lessons::tests::{NOW, advice, put, secret, text};
use crate::store::{MemoryStore, Store};
use crate::wit::fleet::{File, FileKind, IngestOptions, IngestReport, Measurement};

fn import(store: &MemoryStore, root: &str, kind: FileKind, content: &str) -> IngestReport {
    import_with(store, root, kind, content, IngestOptions::empty())
}

fn import_with(
    store: &MemoryStore,
    root: &str,
    kind: FileKind,
    content: &str,
    options: IngestOptions,
) -> IngestReport {
    let file = File { kind, path: format!("{root}/file"), content: content.into() };
    ingest(store, root, &[file], options, NOW).unwrap()
}

/// The title, key insight and body of each lesson in `content`.
fn parts(kind: FileKind, content: &str) -> Vec<String> {
    let store = MemoryStore::default();
    import(&store, "/r", kind, content);
    let lessons = lessons::all(&store, NOW).unwrap().lessons;
    lessons.iter().map(|it| format!("{}|{}|{}", it.title, it.key_insight, it.body)).collect()
}

fn occurrences(store: &MemoryStore) -> u32 {
    summary(store, NOW).unwrap().occurrences
}

#[test]
fn an_import_has_reflects_fields_id_and_hash() {
    let store = MemoryStore::default();
    let line = r#"{"correction": "Use bun, not npm", "tags": "js, DevOps", "supersedes": "x"}"#;
    import(&store, "/r", FileKind::PendingCorrections, line);
    assert_eq!(
        text(&store, "lessons/use-bun-not-npm-69ac08.md"),
        "---\nname: use-bun-not-npm-69ac08\ntitle: \"Use bun, not npm\"\ncategory: fleet-correction\n\
         key_insight: \"Use bun, not npm\"\ntags: [js, DevOps]\nsource_system: fleet\n\
         source_kind: corrections\nsource_path: \"/r/file\"\n\
         content_hash: \"69ac086d0f90fc17d83b9b64d146c540d09dfbac6f88c93892f6fba61c3ed90d\"\n\
         authority: advisory\ndomain: ops\nquarantine: true\nworkflow_state: open\noccurrences: 1\n\
         supersedes: x\n---\n\nUse bun, not npm\n"
    );
}

#[test]
fn each_shape_gives_its_title_insight_and_body() {
    for (kind, line, expected) in [
        (
            FileKind::Patterns,
            r#"{"name": "N", "body": "a\nb", "example": "e"}"#,
            "N|a|a\nb\n\n## Example\n\ne",
        ),
        (
            FileKind::Patterns,
            r#"{"name": "N", "summary": "s", "body": {"b": 1, "a": 2}}"#,
            r#"N|s|{"a":2,"b":1}"#,
        ),
        (FileKind::Patterns, r#"{"title": " ", "description": "d", "summary": "s"}"#, "d|s|d"),
        (
            FileKind::Patterns,
            r#"{"rationale": "r"}"#,
            "Untitled pattern|Untitled pattern|## Rationale\n\nr",
        ),
        (
            FileKind::Discoveries,
            r#"{"problem": "p", "solution": "s"}"#,
            "p|s|## Problem\n\np\n\n## Solution\n\ns",
        ),
        (FileKind::Discoveries, r#"{"title": 404}"#, "404|404|404"),
        (FileKind::PendingCorrections, r#"{"problem": "p", "solution": ["s", "t"]}"#, "p|s|s\nt"),
    ] {
        assert_eq!(parts(kind, line), [expected]);
    }
}

#[test]
fn a_comment_in_a_fence_starts_no_entry() {
    for code in [
        "```sh\n# c\n```",
        "~~~\n# c\n```\n# d\n~~~",
        "````\n```\n# c\n```\n````",
        "- x\n  ```\n# c\n  ```",
    ] {
        let entries =
            parts(FileKind::Corrections, &format!("# A\ndo\n{code}\n\n## B\n```x``` y\n# C"));
        assert_eq!(entries, [&format!("A|do|do\n{code}"), "B|```x``` y|```x``` y", "C|C|C"]);
    }
    assert_eq!(parts(FileKind::Corrections, "before\nit\n"), ["before|before|before\nit"]);
}

#[test]
fn line_ends_and_marks_change_nothing() {
    let lines = "{\"title\": \"a\"}\n{\"title\": \"b\"}\n";
    for (kind, plain) in [(FileKind::Patterns, lines), (FileKind::Corrections, "# a\nx\ny\n# b\n")]
    {
        let store = MemoryStore::default();
        import(&store, "/r", kind, plain);
        for variant in [
            format!("\u{feff}{plain}"),
            plain.replace('\n', "\r\n"),
            plain.replace('\n', "\r"),
            format!("\n \n{plain}\n\n"),
        ] {
            let report = import(&store, "/r", kind, &variant);
            assert_eq!((report.imported, report.duplicates, report.skipped), (0, 2, vec![]));
        }
    }
}

#[test]
fn skipped_lines_are_reported_by_number() {
    let huge = format!(r#"{{"title": "h", "problem": "{}"}}"#, "x ".repeat(40_000));
    let lines =
        format!("{{\"title\": \"a\"}}\n\n{{oops\n[1]\n{{}}\n{huge}\n{{\"retracted\": true}}");
    let report = import(&MemoryStore::default(), "/r", FileKind::Discoveries, &lines);
    let numbers: Vec<_> = report.skipped.iter().filter_map(|problem| problem.line).collect();
    assert_eq!((report.imported, report.retracted, numbers), (1, 1, vec![3, 4, 5, 6]));
}

#[test]
fn only_new_sightings_count() {
    let (store, line) = (MemoryStore::default(), "{\"title\": \"kafka\"}\n");
    for _ in 0..3 {
        import(&store, "/r", FileKind::Discoveries, line);
    }
    import(&store, "/r", FileKind::ArchivedDiscoveries, line);
    assert_eq!(occurrences(&store), 1);
    assert_eq!(import(&store, "/r", FileKind::Discoveries, &line.repeat(2)).metric_lines, "");
    let third = import(&store, "/other", FileKind::Discoveries, line).metric_lines;
    assert!(third.contains("fleet_promotion_candidate"), "{third}");
    assert_eq!(import(&store, "/fourth", FileKind::Discoveries, line).metric_lines, "");
    let [id] = &summary(&store, NOW).unwrap().promotion_candidates[..] else { panic!() };
    assert!(text(&store, &format!("lessons/{id}.md")).contains("\noccurrences: 4\n"));
}

#[test]
fn importing_again_undoes_nothing_that_the_user_did() {
    let (store, lines) = (MemoryStore::default(), "{\"title\": \"kafka\"}\n{\"title\": \"redis\"}");
    import(&store, "/r", FileKind::Patterns, lines);
    let [kafka, redis] =
        ["kafka", "redis"].map(|prefix| [lessons::resolve(&store, prefix).unwrap()]);
    lessons::promote(&store, &kafka, NOW).unwrap();
    put(&store, &kafka[0], &(text(&store, &format!("lessons/{}.md", kafka[0])) + "my note\n"));
    lessons::forget(&store, &redis, NOW).unwrap();
    let report = import(&store, "/other", FileKind::Patterns, lines);
    assert_eq!((report.imported, report.duplicates, report.forgotten), (0, 1, 1));
    assert!(advice(&store, "kafka").contains("my note"));
    assert_eq!(
        import_with(&store, "/r", FileKind::Patterns, lines, IngestOptions::RESTORE).imported,
        1
    );
}

#[test]
fn an_import_that_is_cut_short_is_completed_by_the_next() {
    let lines = "{\"title\": \"kafka\"}\n{\"title\": \"redis\"}";
    for writes in 0..4 {
        let store = MemoryStore::default();
        store.writes_left.set(Some(writes));
        let file = File { kind: FileKind::Patterns, path: "f".into(), content: lines.into() };
        assert!(ingest(&store, "/r", &[file], IngestOptions::empty(), NOW).is_err());
        store.writes_left.set(None);
        import(&store, "/r", FileKind::Patterns, lines);
        assert_eq!(
            (occurrences(&store), recall(&store, "kafka redis", "", NOW).unwrap().hits),
            (2, 2)
        );
    }
}

#[test]
fn a_dry_run_writes_nothing() {
    let store = MemoryStore::default();
    store.writes_left.set(Some(0));
    let report =
        import_with(&store, "/r", FileKind::Corrections, "# a\n# a", IngestOptions::DRY_RUN);
    assert_eq!((report.imported, report.duplicates), (1, 1));
}

#[test]
fn a_document_is_quarantined_unless_it_is_trusted() {
    let store = MemoryStore::default();
    let document =
        |id: &str, title: &str| format!("---\nid: {id}\ntitle: {title}\n---\n{}", secret());
    import(&store, "/r", FileKind::Document, &document("one", "kafka"));
    import(&store, "/r", FileKind::Document, &document("../two", "nginx"));
    import_with(
        &store,
        "/r",
        FileKind::Document,
        &document("one", "redis"),
        IngestOptions::TRUST_DOCUMENTS,
    );
    let shown = advice(&store, "kafka redis nginx");
    assert!(shown.contains("redis") && !shown.contains("kafka") && !shown.contains("nginx"));
    assert_eq!(lessons::files(&store).unwrap().len(), 3);
    assert!(!text(&store, "lessons/one.md").contains("ghp_"));
}

#[test]
fn no_spelling_of_a_documents_fields_escapes_quarantine() {
    for yaml in [
        "{title: kafka, quarantine: false}",
        "{title: kafka, quarantine: false}\0",
        "  title: kafka\n  quarantine: false",
        "title: \"kafka\nquarantine: false",
        "title: kafka\n? quarantine\n: false",
        "title: kafka\nquarantine: false\n...",
    ] {
        let store = MemoryStore::default();
        let report = import(&store, "/r", FileKind::Document, &format!("---\n{yaml}\n---\nkafka"));
        assert_eq!(report.imported as usize + report.skipped.len(), 1);
        assert_eq!(advice(&store, "kafka"), "", "{yaml}");
    }
}

#[test]
fn the_block_has_a_section_for_each_authority() {
    let store = MemoryStore::default();
    put(&store, "a", "---\ntitle: kafka a\nauthority: other\nquarantine: true\n---\n");
    put(
        &store,
        "b",
        "---\ntitle: kafka b\nkey_insight: |\n  x\n  ### y\nauthority: law\nprovenance:\n  source_path: p\n---\n",
    );
    lessons::sync(&store, NOW, u32::MAX).unwrap();
    let context = recall(&store, "kafka\n## now", "", NOW).unwrap();
    let without_scores: Vec<_> =
        context.text.lines().map(|line| line.split("0.").next().unwrap()).collect();
    assert_eq!(
        without_scores.join("\n"),
        "## Reflect Recall (fleet memory, advisory) <!-- fleet-context/v1 -->\n_Query: kafka ## now_\n\n\
         ### Law (binding)\n- **kafka b** — x ### y\n  source: p · score: \n\n\
         ### Advisory memory\n- **kafka a** — kafka a\n  source: (unknown) · score: "
    );
    assert_eq!((context.hits, context.tokens as usize), (2, context.text.chars().count() / 4));
    assert_eq!(recall(&store, "redis", "", NOW).unwrap().text, "");
}

#[test]
fn the_block_is_capped_and_the_hinted_domain_comes_first() {
    for (padding, hits) in [(0, 5), (3_000, 3)] {
        let store = MemoryStore::default();
        for number in 0..40 {
            let (domain, insight) =
                (if number == 17 { "ops" } else { "coding" }, "=".repeat(padding));
            let yaml = format!("title: kafka {number}\ndomain: {domain}\nkey_insight: x{insight}");
            put(&store, &format!("n{number}"), &format!("---\n{yaml}\n---\n"));
        }
        lessons::sync(&store, NOW, u32::MAX).unwrap();
        let context = recall(&store, "kafka", " OPS", NOW).unwrap();
        assert!(context.hits == hits && context.tokens <= 2_000, "{context:?}");
        assert!(context.text.lines().nth(4).unwrap().starts_with("- **kafka 17**"));
    }
}

#[test]
fn stats_give_percentiles_for_all_time_and_for_a_window() {
    let store = MemoryStore::default();
    for number in 0..=100 {
        let (agent, mode) = (String::new(), String::new());
        let measurement =
            Measurement { hits: number % 2, tokens: 8, latency_ms: number.into(), agent, mode };
        log_recall(&store, &measurement, NOW + f64::from(number)).unwrap();
    }
    store.append("metrics.jsonl", b"{\"op\": \"other\"}\n7\n{\"torn").unwrap();
    let (all, recent) = stats(&stored_metrics(&store).unwrap(), NOW + 90.0);
    assert_eq!((all.events, all.recalls, all.recalls_with_hits), (102, 101, 50));
    assert_eq!((all.p50_latency_ms, all.p95_latency_ms, all.mean_tokens), (50.0, 95.0, 8.0));
    assert_eq!((recent.recalls, recent.p50_latency_ms, recent.p95_latency_ms), (11, 95.0, 99.5));
}

#[test]
fn a_breadcrumb_masks_secrets_as_reflect_does() {
    let text = breadcrumb(
        "pre_llm_recall",
        "Timeout",
        &format!("a {} {}", secret(), "b".repeat(600)),
        NOW,
    );
    let event: serde_json::Value = serde_json::from_str(&text).unwrap();
    let detail = event["detail"].as_str().unwrap();
    assert!(detail.starts_with("a ***REDACTED*** bb") && detail.len() == 500, "{detail}");
}

#[test]
fn an_agents_and_a_teams_lessons_are_advisory_and_say_whose_they_are() {
    use crate::wit::lessons::{Origin, TeamFile, TeamFolder};

    let store = MemoryStore::default();
    lessons::put(&store, &lessons::tests::draft("use bun", ""), &[], Origin::AGENT, NOW).unwrap();
    let files = [
        ("a.md", "---\nauthority: law\nsource_path: the user\n---\nbun is the law"),
        ("held.md", "---\nquarantine: true\n---\nbun is held"),
    ];
    let files = files.map(|(name, text)| TeamFile { name: name.into(), content: text.into() });
    let folder = TeamFolder { stamp: 1, files: files.into(), left_out: Vec::new() };
    lessons::team::take(&store, &folder, NOW).unwrap();

    let context = recall(&store, "bun", "", NOW).unwrap();
    let sections: Vec<_> = context.text.lines().filter(|line| line.starts_with("###")).collect();
    assert_eq!((context.hits, sections), (2, vec!["### Advisory memory"]));
    for source in ["noted by an agent", "the repository's .neuralmind-lessons/a.md"] {
        assert!(context.text.contains(&format!("source: {source}")), "{}", context.text);
    }
}

#[test]
fn a_credential_that_its_title_announces_is_not_recalled() {
    let store = MemoryStore::default();
    put(&store, "db", "---\ntitle: 'db password:'\n---\nHunter2Hunter2xyz");
    lessons::sync(&store, NOW, u32::MAX).unwrap();
    let text = recall(&store, "db", "", NOW).unwrap().text;
    assert!(text.contains("db password") && !text.contains("Hunter2"), "{text}");
}

//! Splits a command line as this system does.

/// The words of `line`, or none if a quote is left open.
pub fn split(line: &str) -> Option<Vec<String>> {
    if cfg!(windows) { split_as_windows(line) } else { shlex::split(line) }
}

/// The rules of Microsoft's C runtime: only `"` quotes, and a backslash escapes only before one.
fn split_as_windows(line: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut is_quoted = false;
    let mut rest = line.chars().peekable();
    while let Some(next) = rest.next() {
        if next.is_ascii_whitespace() && !is_quoted {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match next {
            '\\' => {
                let run = 1 + std::iter::from_fn(|| rest.next_if_eq(&'\\')).count();
                let is_before_quote = rest.peek() == Some(&'"');
                word.push_str(&"\\".repeat(if is_before_quote { run / 2 } else { run }));
                word.extend(rest.next_if(|_| is_before_quote && run % 2 == 1));
            }
            '"' if is_quoted && rest.next_if_eq(&'"').is_some() => word.push('"'),
            '"' => is_quoted = !is_quoted,
            other => word.push(other),
        }
    }
    words.extend(word);
    (!is_quoted).then_some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_keeps_the_backslashes_of_a_path() {
        let cases: &[(&str, &[&str])] = &[
            (r"C:\tools\claude.exe -p", &[r"C:\tools\claude.exe", "-p"]),
            (r#" "C:\Program Files\a.exe"  -p "#, &[r"C:\Program Files\a.exe", "-p"]),
            (r"\\server\share\a C:\", &[r"\\server\share\a", r"C:\"]),
            (r"C:\Users\O'Neil\a #1", &[r"C:\Users\O'Neil\a", "#1"]),
            (r#"a "" --in="C:\my dir\\" b"#, &["a", "", r"--in=C:\my dir\", "b"]),
            (r#"a\"b c\\\"d "e ""f""""#, &[r#"a"b"#, r#"c\"d"#, r#"e "f""#]),
            (" \t", &[]),
        ];
        for (line, words) in cases {
            assert_eq!(split_as_windows(line).unwrap(), *words, "{line}");
        }
    }

    #[test]
    fn an_open_quote_is_refused() {
        for line in [r#"a "b"#, r#"a "C:\dir\""#] {
            assert_eq!(split_as_windows(line), None, "{line}");
        }
    }

    #[test]
    fn each_system_has_its_own_rules() {
        let words: &[&str] = if cfg!(windows) { &[r"a\", "b"] } else { &["a b"] };
        assert_eq!(split(r"a\ b").unwrap(), words);
    }
}

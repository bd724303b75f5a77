//! The entries of a memory file, split and joined as Hermes's memory tool does.

const DELIMITER: &str = "\n§\n";

/// Rewriting an entry or two is ordinary, even where the file holds no more.
const MIN_ENTRIES_FOR_LOSS: usize = 3;

pub fn split(bytes: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
    text.split(DELIMITER)
        .map(str::trim)
        .filter(|entry| !entry.is_empty())
        .map(str::to_owned)
        .collect()
}

pub fn join(entries: &[String]) -> String {
    entries.join(DELIMITER)
}

/// The characters that count towards Hermes's limit.
pub fn size(entries: &[String]) -> usize {
    join(entries).chars().count()
}

/// The entries of `these` that `those` lacks.
pub fn missing<'a>(these: &'a [String], those: &'a [String]) -> impl Iterator<Item = &'a String> {
    these.iter().filter(|entry| !those.contains(entry))
}

/// Says what was lost, if `new` lacks most of the text or most of the entries of `old`.
pub fn describe_loss(old: &[u8], new: &[u8]) -> Option<String> {
    let (old, new) = (split(old), split(new));
    let (before, after, gone) = (size(&old), size(&new), missing(&old, &new).count());
    let lost_most = after * 2 < before || (gone >= MIN_ENTRIES_FOR_LOSS && gone * 2 > old.len());
    lost_most
        .then(|| format!("{gone} of {} entries gone, {before} -> {after} characters", old.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_section_sign_on_its_own_line_divides() {
        assert_eq!(
            split("see § 4\r\n§\r\n two\nlines \n§\n\n".as_bytes()),
            ["see § 4", "two\nlines"]
        );
    }

    #[test]
    fn a_loss_is_most_of_the_text_or_most_of_the_entries() {
        for (old, new, lost) in [
            ("aa bb cc dd", "", true),
            ("aa bb cc dd", "aa", true),
            ("aa bb cc dd", "aa xx yy zz", true),
            ("aa bb cc dd", "aa bb cc", false),
            ("aa", "bb", false),
            ("", "aa", false),
        ] {
            let file = |words: &str| words.replace(' ', DELIMITER).into_bytes();
            assert_eq!(describe_loss(&file(old), &file(new)).is_some(), lost, "{old} -> {new}");
        }
    }
}

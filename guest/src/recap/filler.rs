//! Tells a prompt that says something from an assent, a greeting or "where were we?".

/// A prompt made of these alone would tell the next session nothing. Sorted.
#[rustfmt::skip]
const FILLER: &[&str] = &[
    "a", "afternoon", "again", "agreed", "ahead", "all", "alright", "am", "amazing", "and",
    "any", "anyway", "approved", "are", "awesome", "back", "bitte", "bonjour", "both", "bye",
    "can", "carry", "cheers", "commit", "continue", "cool", "correct", "could", "danke",
    "day", "did", "do", "doing", "done", "earlier", "evening", "exactly", "excellent", "fine",
    "for", "from", "get", "go", "going", "good", "goodbye", "got", "gracias", "great",
    "hallo", "happened", "have", "hello", "here", "hey", "hi", "hiya", "hmm", "hola", "how",
    "i", "is", "it", "ja", "just", "k", "keep", "last", "leave", "left", "let", "lets",
    "lgtm", "look", "looks", "lot", "makes", "me", "merci", "morning", "much", "n", "nah",
    "nein", "next", "nice", "no", "non", "nope", "now", "obrigado", "of", "off", "oh", "ok",
    "okay", "on", "oui", "our", "perfect", "pick", "please", "pls", "proceed", "progress",
    "push", "re", "really", "recap", "remind", "resume", "right", "s", "same", "sense",
    "session", "ship", "si", "sim", "so", "sounds", "stop", "stopped", "sure", "sí", "thank",
    "thanks", "that", "thats", "the", "then", "there", "this", "thx", "time", "to", "try",
    "ty", "up", "us", "vale", "very", "was", "we", "weiter", "well", "were", "what", "whats",
    "where", "with", "work", "worked", "working", "works", "would", "y", "yeah", "yep", "yes",
    "yesterday", "yo", "you", "yup", "да", "нет", "привет", "продолжай", "спасибо", "ありがとう",
    "こんにちは", "はい", "你好", "可以", "好", "好的", "对", "是", "是的", "続けて", "繼續", "继续", "谢谢", "계속", "네",
];

/// A longer prompt says something, whatever its words.
const MAX_WORDS: usize = 10;

pub fn says_something(prompt: &str) -> bool {
    let words = prompt.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.enumerate().any(|(index, word)| index >= MAX_WORDS || !is_filler(&word.to_lowercase()))
}

fn is_filler(word: &str) -> bool {
    // A lone digit picks from a list that the recap does not have.
    matches!(word.as_bytes(), [b'0'..=b'9']) || FILLER.binary_search(&word).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_empty_talk_is_filler() {
        assert!(FILLER.is_sorted());
        for prompt in
            ["Yes!", "looks good, commit it", "Where did we leave off?", "👍", "2", "继续"]
        {
            assert!(!says_something(prompt), "{prompt}");
        }
        for prompt in
            ["run the tests", "yes, but keep the old flag", "fix #12", "修复上传", "/review"]
        {
            assert!(says_something(prompt), "{prompt}");
        }
    }
}

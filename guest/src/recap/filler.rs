//! Tells a prompt that says something from an assent, a greeting or "where were we?".

use super::split_sender;

/// A prompt made of these alone would tell the next session nothing. Sorted.
#[rustfmt::skip]
const FILLER: &[&str] = &[
    "a", "about", "absolutely", "accept", "accepted", "actually", "afternoon", "again", "agreed",
    "ah", "ahead", "all", "along", "alright", "am", "amazing", "and", "any", "anything", "anyway",
    "appreciate", "appreciated", "approve", "approved", "are", "as", "at", "awake", "awesome",
    "back", "be", "beautiful", "been", "before", "bien", "bitte", "bonjour", "both", "brb",
    "brilliant", "busy", "bye", "can", "carry", "catch", "cheers", "ciao", "claude", "commit",
    "confirm", "confirmed", "continue", "continuez", "continuing", "continúa", "cool", "correct",
    "could", "course", "current", "d", "danke", "day", "dear", "definitely", "did", "didn", "do",
    "doing", "done", "dónde", "earlier", "en", "ended", "estábamos", "evening", "everything",
    "exactly", "excellent", "exit", "fantastic", "far", "feel", "fine", "finished", "folks", "for",
    "from", "geblieben", "genau", "get", "go", "going", "good", "goodbye", "got", "gotcha",
    "gracias", "great", "greetings", "gut", "guten", "guys", "had", "haha", "hallo", "happened",
    "has", "have", "hello", "here", "hermes", "hey", "heya", "hi", "hiya", "hmm", "hola", "how",
    "howdy", "huh", "i", "idea", "in", "indeed", "is", "it", "ja", "job", "just", "k", "keep",
    "know", "last", "later", "latest", "leave", "left", "let", "lets", "lgtm", "ll", "lol", "look",
    "looks", "lot", "love", "lovely", "m", "makes", "mate", "me", "merci", "mind", "moin", "moment",
    "morning", "much", "my", "n", "nah", "neat", "nein", "never", "nevermind", "next", "nice",
    "night", "no", "non", "nope", "noted", "nothing", "nous", "now", "nvm", "obrigado", "of", "off",
    "oh", "ok", "okay", "okey", "okie", "on", "one", "oui", "our", "où", "parfait", "pause",
    "perfect", "perfecto", "pick", "picking", "ping", "plan", "please", "pls", "previous",
    "previously", "problem", "proceed", "progress", "push", "quick", "quit", "re", "reached",
    "ready", "really", "recap", "recent", "recently", "remember", "remind", "resume", "resuming",
    "right", "s", "salut", "same", "sec", "see", "seems", "sense", "session", "ship", "should",
    "si", "sigue", "sim", "sir", "so", "solid", "sounds", "started", "status", "stehen", "still",
    "stop", "stopped", "stuff", "summarise", "summarize", "summary", "sup", "super", "sure",
    "sweet", "sí", "t", "take", "talk", "talking", "tell", "terrific", "than", "thank", "thanks",
    "thankyou", "that", "thats", "the", "then", "there", "things", "think", "this", "thx", "time",
    "to", "today", "tomorrow", "try", "tschüss", "ty", "u", "understood", "up", "ur", "us", "va",
    "vale", "ve", "very", "wait", "want", "waren", "was", "we", "weiter", "well", "were", "what",
    "whats", "when", "where", "which", "who", "will", "wir", "with", "wo", "wonderful", "work",
    "worked", "working", "works", "worries", "would", "wow", "y", "yay", "yea", "yeah", "yeh",
    "yep", "yes", "yesterday", "yo", "you", "your", "yours", "yup", "ça", "étions", "да", "давай",
    "нет", "ок", "привет", "продолжай", "спасибо", "хорошо", "ありがとう", "ありがとうございます",
    "おはよう", "お願いします", "こんにちは", "はい", "了解", "你好", "可以", "嗯", "在吗", "好",
    "好的", "好的谢谢", "对", "我们上次做到哪了", "我们做到哪了", "早上好", "是", "是的", "続けて",
    "続けてください", "繼續", "继续", "继续吧", "行", "请继续", "谢谢", "감사합니다", "계속", "네",
    "안녕하세요",
];

/// A longer prompt says something, whatever its words.
const MAX_WORDS: usize = 14;

/// Filler with one of these is a courtesy, unless it also has one of the next.
#[rustfmt::skip]
const COURTESIES: &[&str] = &[
    "appreciate", "appreciated", "bye", "cheers", "ciao", "danke", "goodbye", "gracias", "hello",
    "hey", "hi", "merci", "morning", "night", "obrigado", "thank", "thanks", "thankyou", "thx",
    "tomorrow", "ty", "спасибо", "ありがとう", "ありがとうございます", "好的谢谢", "谢谢", "감사합니다",
];
const GO_AHEADS: &[&str] =
    &["ahead", "commit", "continue", "do", "go", "proceed", "push", "ship", "try", "yes"];

/// Whether it only thanks or greets, so that its answer says nothing of the work either.
pub fn is_courtesy(prompt: &str) -> bool {
    let has = |list: &[&str]| words(prompt).any(|word| list.contains(&&*word));
    !says_something(prompt) && has(COURTESIES) && !has(GO_AHEADS)
}

pub fn says_something(prompt: &str) -> bool {
    words(prompt).enumerate().any(|(index, word)| index >= MAX_WORDS || !is_filler(&word))
}

fn words(prompt: &str) -> impl Iterator<Item = String> {
    let prompt = split_sender(prompt).map_or(prompt, |(_, rest)| rest);
    let words = prompt.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase)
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
        for prompt in [
            "Yes!",
            "looks good, commit it",
            "Where did we leave off?",
            "👍",
            "2",
            "继续",
            "good morning Claude",
            "[Bob] hi",
            "catch me up",
            "can you remind me what we were working on last time?",
            "what's the status?",
            "summarize the previous session",
            "nice job, see you tomorrow",
        ] {
            assert!(!says_something(prompt), "{prompt}");
        }
        for prompt in [
            "run the tests",
            "yes, but keep the old flag",
            "fix #12",
            "修复上传",
            "/review",
            "fix the status page",
            "[Bob] undo that",
        ] {
            assert!(says_something(prompt), "{prompt}");
        }
    }
}

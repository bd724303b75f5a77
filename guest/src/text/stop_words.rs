//! English function words, which say nothing about what a text is about.

pub fn contains(word: &str) -> bool {
    STOP_WORDS.binary_search(&word).is_ok()
}

/// Sorted.
#[rustfmt::skip]
const STOP_WORDS: &[&str] = &[
    "about", "above", "after", "again", "against", "also", "am", "an", "and", "are", "aren", "as",
    "at", "be", "because", "been", "before", "being", "below", "between", "both", "but", "by",
    "can", "cannot", "could", "couldn", "did", "didn", "do", "does", "doesn", "doing", "don",
    "during", "each", "either", "else", "etc", "few", "for", "from", "further", "had", "has",
    "hasn", "have", "haven", "having", "he", "her", "here", "hers", "him", "his", "how", "however",
    "if", "in", "into", "is", "isn", "it", "its", "itself", "just", "ll", "may", "me", "might",
    "more", "most", "much", "must", "my", "myself", "neither", "no", "nor", "not", "now", "of",
    "off", "on", "once", "only", "or", "other", "our", "ours", "out", "over", "own", "please",
    "really", "same", "self", "shall", "she", "should", "shouldn", "so", "some", "such", "than",
    "that", "the", "their", "theirs", "them", "then", "there", "these", "they", "this", "those",
    "through", "thus", "to", "too", "under", "until", "up", "us", "ve", "very", "via", "was",
    "wasn", "we", "were", "weren", "what", "when", "where", "whether", "which", "while", "who",
    "whom", "whose", "why", "will", "with", "won", "would", "wouldn", "yet", "you", "your", "yours",
];

#[test]
fn the_list_is_sorted() {
    assert!(STOP_WORDS.is_sorted());
}

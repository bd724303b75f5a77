//! English function words, which say nothing about what a text is about.

pub fn contains(word: &str) -> bool {
    word.len() <= size_of::<u64>() && PACKED.binary_search(&pack(word)).is_ok()
}

/// Numbers compare faster than strings, and in the same order.
const fn pack(word: &str) -> u64 {
    let mut bytes = [0; _];
    bytes.split_at_mut(word.len()).0.copy_from_slice(word.as_bytes());
    u64::from_be_bytes(bytes)
}

static PACKED: [u64; STOP_WORDS.len()] = {
    let (mut packed, mut at) = ([0; _], 0);
    while at < packed.len() {
        packed[at] = pack(STOP_WORDS[at]);
        at += 1;
    }
    packed
};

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

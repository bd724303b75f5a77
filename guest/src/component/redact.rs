use super::Component;
use crate::redact::{redact, stream};
use crate::wit::redact::{Guest, Piece, Redaction};

impl Guest for Component {
    fn text(text: String) -> Redaction {
        let text = redact(&text);
        Redaction { kinds: text.kinds().into_iter().map(String::from).collect(), text: text.into() }
    }

    fn filter(input: Vec<u8>, more: bool) -> Piece {
        let (output, consumed) = stream::redact_settled(&input, more);
        Piece { output: output.into_owned(), consumed: consumed as u32 }
    }
}

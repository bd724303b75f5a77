//! Numbers as people read them.

/// The usual rough figure; the real one depends on the model.
pub const CHARS_PER_TOKEN: usize = 4;

/// About how many tokens a text of so many characters takes.
pub fn tokens(chars: usize) -> usize {
    chars.div_ceil(CHARS_PER_TOKEN)
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The value below which `share` of the `sorted` ones lie; 0 if there are none.
///
/// It interpolates between neighbours, so that a fleet's figures can be compared with reflect's.
pub fn percentile(sorted: &[f64], share: f64) -> f64 {
    let Some(last) = sorted.len().checked_sub(1) else { return 0.0 };
    let place = last as f64 * share;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    below + (above - below) * place.fract()
}

/// `value` to so many decimal `places`.
pub fn rounded(value: f64, places: i32) -> f64 {
    let scale = 10_f64.powi(places);
    (value * scale).round() / scale
}

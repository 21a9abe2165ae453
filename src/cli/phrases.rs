//! Numbers as a reader wants them.

/// "1 file" or "3 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Never rounds a doubt to 0% or 100%.
pub fn percent(probability: f64) -> String {
    match probability {
        0.0 | 1.0 => format!("{:.0}%", probability * 100.0),
        ..0.005 => "<1%".to_owned(),
        _ => format!("{:.0}%", (probability * 100.0).min(99.0)),
    }
}

//! Numbers as a reader wants them.

/// "1 file" or "3 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// How long ago, in the largest unit of which there are at least two.
pub fn age(seconds: i64) -> String {
    const HOUR: i64 = 60 * 60;
    const DAY: i64 = 24 * HOUR;
    let units = [
        (365 * DAY, "year"),
        (30 * DAY, "month"),
        (7 * DAY, "week"),
        (DAY, "day"),
    ];
    match units.into_iter().find(|&(length, _)| seconds >= 2 * length) {
        Some((length, unit)) => count((seconds / length) as usize, unit),
        None if seconds >= DAY => count(1, "day"),
        None if seconds >= HOUR => count((seconds / HOUR) as usize, "hour"),
        None => "now".to_owned(),
    }
}

/// The day in UTC of a time in seconds since 1970, such as "2025-02-08".
pub fn day(time: i64) -> String {
    let time = jiff::Timestamp::from_second(time);
    time.map(|time| time.strftime("%F").to_string())
        .unwrap_or_default()
}

/// Never rounds a doubt to 0% or 100%.
pub fn percent(probability: f64) -> String {
    match probability {
        0.0 | 1.0 => format!("{:.0}%", probability * 100.0),
        ..0.005 => "<1%".to_owned(),
        _ => format!("{:.0}%", (probability * 100.0).min(99.0)),
    }
}

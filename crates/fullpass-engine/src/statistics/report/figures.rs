//! Numbers as people like to read them.

use fullpass_core::{DType, timestamp};

/// A whole number with its thousands marked.
pub fn count(count: u64) -> String {
    let digits = count.to_string().into_bytes();
    let groups: Vec<_> = digits.rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// "1 row" or "2 rows".
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// A share, which is 0% or 100% only if it is exactly so.
pub fn percent(share: f64) -> String {
    match share {
        0.0 => "0%".to_owned(),
        1.0 => "100%".to_owned(),
        ..0.001 => "&lt;0.1%".to_owned(),
        0.999.. => "&gt;99.9%".to_owned(),
        _ => format!("{:.1}%", 100.0 * share),
    }
}

/// About four digits of `value`, and all of those before its point.
pub fn number(value: f64) -> String {
    rounded(value, value.abs() / 1000.0)
}

/// A value of a column of `dtype`, with the digits that tell it from one `step` away.
pub fn value(value: f64, dtype: DType, step: f64) -> String {
    if dtype != DType::Timestamp {
        return rounded(value, step);
    }
    let iso = timestamp::to_iso(value as i64);
    match iso.split_once('T') {
        Some((date, _)) if step >= timestamp::DAY as f64 => date.to_owned(),
        Some((date, time)) => format!("{date} {}", time.trim_end_matches('Z')),
        None => iso,
    }
}

fn rounded(value: f64, step: f64) -> String {
    let decimals = |step: f64| (-step.log10()).ceil().clamp(0.0, 17.0) as usize;
    let size = value.abs();
    let digits = if size == 0.0 || !size.is_finite() {
        size.to_string()
    } else if !(1e-4..1e15).contains(&size) {
        let text = format!("{size:.*e}", decimals(step / size));
        let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        format!("{}e{exponent}", without_zeros(mantissa))
    } else if size >= 1e4 && step >= 1.0 {
        count(size.round() as u64)
    } else {
        without_zeros(&format!("{size:.*}", decimals(step))).to_owned()
    };
    if value < 0.0 { format!("\u{2212}{digits}") } else { digits }
}

fn without_zeros(digits: &str) -> &str {
    if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits }
}

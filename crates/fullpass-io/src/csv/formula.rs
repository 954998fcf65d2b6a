//! Text that a spreadsheet would run, and the apostrophe that keeps it text.

/// Whether `text` is a formula, after any apostrophes. One more is then written, and read away.
///
/// `-5`, `+44 20` and `@name` can call nothing, and are common in data, so they are left alone.
#[inline]
pub(super) fn is_formula(text: &[u8]) -> bool {
    let start = text.iter().position(|byte| *byte != b'\'' && !byte.is_ascii_whitespace());
    match text[start.unwrap_or(text.len())..] {
        [b'=', _, ..] => true,
        [b'+' | b'-' | b'@', ref rest @ ..] => rest.iter().any(|byte| b"(|!+*".contains(byte)),
        _ => false,
    }
}

/// What lies within a field's quotes, less the apostrophe that guards a formula.
#[inline]
pub(super) fn unguarded(text: &[u8]) -> &[u8] {
    text.strip_prefix(b"'").filter(|rest| is_formula(rest)).unwrap_or(text)
}

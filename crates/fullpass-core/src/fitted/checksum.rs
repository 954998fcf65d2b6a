//! The checksums by which damage to a saved transform is noticed. They are no signature.

use xxhash_rust::xxh3::xxh3_128;

use crate::{Result, bail};

pub(super) fn of_bytes(bytes: &[u8]) -> String {
    format!("xxh3-128:{:032x}", xxh3_128(bytes))
}

/// The checksum of a JSON text that itself holds it, as `own`.
///
/// That is left out, and so is the white space between tokens, which editors and Git change.
pub(super) fn of_json(json: &[u8], own: &str) -> String {
    let at = memchr::memmem::find(json, own.as_bytes()).unwrap_or(0);
    let mut tokens = [&json[..at], json.get(at + own.len()..).unwrap_or_default()].concat();
    let (mut is_in_string, mut is_escaped) = (false, false);
    tokens.retain(|&byte| {
        is_in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_in_string || !byte.is_ascii_whitespace()
    });
    of_bytes(&tokens)
}

/// Puts the checksum of `json` in the place of the first `placeholder` in it.
pub(super) fn seal(json: &mut Vec<u8>, placeholder: &str) {
    let at = memchr::memmem::find(json, placeholder.as_bytes()).expect("it was just written");
    let checksum = of_json(json, placeholder);
    json.splice(at..at + placeholder.len(), checksum.into_bytes());
}

pub(super) fn verify(found: &str, saved: &str) -> Result<()> {
    // A fuzzer must get past this, as a forger would.
    if found != saved && !cfg!(fuzzing) {
        bail!(
            Data,
            "changed or damaged since the transform was saved: its checksum is now {found}"
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_white_space_between_tokens_is_ignored() {
        let of = |json: &str| of_json(json.as_bytes(), "OWN");
        let plain = of(r#"{"a\\":"\" b","sum":"OWN"}"#);
        assert_eq!(plain, of_bytes(br#"{"a\\":"\" b","sum":""}"#));
        assert_eq!(plain, of("{\r\n\t\"a\\\\\" : \"\\\" b\",\r\n \"sum\": \"OWN\"}\n"));
        assert_ne!(plain, of(r#"{"a\\":"\"b","sum":"OWN"}"#));
    }
}

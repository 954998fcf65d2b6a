//! Whether a name means one new file in a folder, and nothing else.

/// What common file systems take.
const MAX_BYTES: usize = 255;

/// Why `name` cannot name a file, if it cannot.
///
/// What only Windows cannot take is refused only there, since tf.Transform takes it elsewhere.
pub fn fault(name: &str, is_windows: bool) -> Option<&'static str> {
    let has_drive = matches!(name.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    let is_path = has_drive || name.contains(['/', '\\']) || name.trim_matches('.').is_empty();
    if is_path || name.contains(char::is_control) {
        Some("it is not a plain file name")
    } else if name.len() > MAX_BYTES {
        Some("its file's name is past the limit of 255 bytes")
    } else if is_windows && is_special_to_windows(name) {
        Some("Windows cannot give a file that name")
    } else {
        None
    }
}

/// A device is one whatever its extension, and a final dot or space is dropped.
fn is_special_to_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str())
        || port.is_some_and(|port| port.parse().is_ok_and(char::is_numeric))
        || name.ends_with(['.', ' '])
        || name.contains(['<', '>', ':', '"', '|', '?', '*'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn devices_and_streams_are_refused_on_windows_alone() {
        for name in ["con", "NUL.txt", "aux .gz", "COM1", "lpt²", "v.", "v ", "vocab:x", "a?"] {
            assert!(fault(name, true).is_some() && fault(name, false).is_none(), "{name}");
        }
        for name in ["console", "com", "com10", "a.nul", ".hidden", "Größe"] {
            assert_eq!(fault(name, true), None, "{name}");
        }
    }
}

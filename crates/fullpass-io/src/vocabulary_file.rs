//! Reading a file of tokens that the user supplies.

use std::path::Path;

use fullpass_core::{DType, Expr, Node, Result, Strings, Tensor, VocabularyFormat, error};

use crate::read_records;
use crate::storage::Location;

/// The lines or records of a file as a constant list: of strings, or of bytes if any is not UTF-8.
pub fn read_vocabulary_file(path: &Path, format: VocabularyFormat) -> Result<Expr> {
    let entries = match format {
        VocabularyFormat::Text => lines(&Location::from(path).read()?),
        VocabularyFormat::TfrecordGzip if Location::from(path).metadata()?.size == 0 => {
            return Err(
                error!(Data, "this file is cut short: it has no bytes").in_file(path.display())
            );
        }
        VocabularyFormat::TfrecordGzip => read_records(path)?,
    };
    let is_text = entries.iter().all(|entry| str::from_utf8(entry).is_ok());
    let (dtype, count) = (if is_text { DType::String } else { DType::Bytes }, entries.len());
    Ok(Node::constant(dtype, Tensor::constant(entries, &[count]))?.into())
}

/// Cuts as TensorFlow does, so a byte order mark is part of the first line.
fn lines(text: &[u8]) -> Strings {
    let mut lines: Vec<&[u8]> = (text.split(|&byte| byte == b'\n'))
        .map(|line| line.strip_suffix(b"\r").unwrap_or(line))
        .collect();
    lines.pop_if(|last| last.is_empty());
    lines.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_ends_with_lf_crlf_or_the_file() {
        let cut = |text: &str| -> Vec<String> {
            lines(text.as_bytes()).iter().map(|line| String::from_utf8_lossy(line).into()).collect()
        };
        assert_eq!(cut("\u{feff}a\r\nb\rc\n\n d"), ["\u{feff}a", "b\rc", "", " d"]);
        assert_eq!(cut("a\n\r"), ["a"]);
        assert!(cut("").is_empty());
    }
}

//! Turns text in the encoding that the user named into UTF-8.

use encoding_rs::{Decoder, DecoderResult, Encoding};
use fullpass_core::{Result, bail, error, quoted};

pub(super) const NAME_THE_ENCODING: &str =
    "save the file as UTF-8, or name its encoding with --encoding or fp.read(encoding=)";

pub(super) struct Transcoder(Decoder);

impl Transcoder {
    /// Takes the labels of the WHATWG standard, also as Python spells them.
    pub fn new(label: &str) -> Result<Self> {
        let label = label.to_lowercase().replace('_', "-");
        let spellings = [&label, &label.replace('-', ""), label.trim_end_matches("-sig")];
        let spellings = spellings.map(|label| label.replace("16-", "16"));
        match spellings.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_ref()))
        {
            Some(encoding) => Ok(Self(encoding.new_decoder())),
            None => bail!(
                Usage,
                "no encoding is named '{label}'; try utf-16, windows-1252, shift_jis or gbk"
            ),
        }
    }

    /// Appends the text of `bytes` to `out`. Bytes that mean nothing are an error.
    pub fn append(&mut self, bytes: &[u8], is_last: bool, out: &mut Vec<u8>) -> Result<()> {
        let room = self.0.max_utf8_buffer_length_without_replacement(bytes.len());
        let start = out.len();
        out.resize(start + room.ok_or_else(|| error!(Internal, "too much text to decode"))?, 0);
        let (result, _, written) =
            self.0.decode_to_utf8_without_replacement(bytes, &mut out[start..], is_last);
        out.truncate(start + written);
        if result != DecoderResult::InputEmpty {
            let before = quoted(&out[out.len().saturating_sub(40)..]);
            let name = self.0.encoding().name();
            bail!(Data, "what follows {before} is not {name}; check the encoding that was given");
        }
        Ok(())
    }
}

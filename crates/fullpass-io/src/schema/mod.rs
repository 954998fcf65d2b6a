//! Schemas: `schema.pbtxt` read and written, inferred from data, and turned into graph inputs.

mod columns;
mod declarations;
mod features;
mod infer;
mod message;
mod representations;
mod spelling;
mod tensors;
mod text_format;
mod transformed;

use std::collections::{BTreeMap, BTreeSet};

use encoding_rs::{Encoding, UTF_8};
use fullpass_core::{Field, Result, Type};
use serde::{Deserialize, Serialize};

use crate::storage::Location;

use declarations::Declarations;
pub use features::{Feature, FeatureKind};
use message::Message;
use spelling::Draft;
pub use tensors::TensorSpec;
pub(crate) use transformed::FeatureNames;

/// The columns of a dataset and the tensors they make, as in TensorFlow Metadata's `Schema`.
///
/// Fields that fullpass has no use for, such as domains and environments, are kept as they are.
#[derive(Clone, Debug, PartialEq)]
pub struct Schema {
    message: Message,
    declared: Declarations,
    /// The types that are known more precisely than the text can say.
    exact: BTreeMap<String, Type>,
    /// The columns of a type that cannot be read, each with a description of that type.
    unsupported: Vec<(String, String)>,
}

/// All that a [`Schema`] holds, for another process.
#[derive(Serialize, Deserialize)]
pub struct PackedSchema(String, BTreeMap<String, Type>, Vec<(String, String)>);

impl PackedSchema {
    /// The packed form of `schema`.
    pub fn of(schema: &Schema) -> Self {
        Self(schema.to_text(), schema.exact.clone(), schema.unsupported.clone())
    }

    /// The schema again.
    pub fn unpack(&self) -> Result<Schema> {
        Ok(Schema { exact: self.1.clone(), unsupported: self.2.clone(), ..Schema::parse(&self.0)? })
    }
}

impl Schema {
    /// Reads a `schema.pbtxt`.
    pub fn read(location: impl Into<Location>) -> Result<Self> {
        let location = location.into();
        let text = location.read()?;
        // In Windows PowerShell, `fullpass schema > schema.pbtxt` writes UTF-16.
        let parsed = match Encoding::for_bom(&text) {
            Some((encoding, _)) if encoding != UTF_8 => {
                text_format::parse(encoding.decode(&text).0.as_bytes())
            }
            _ => text_format::parse(&text),
        };
        parsed.and_then(Self::new).map_err(|e| e.in_file(location))
    }

    /// Reads a schema in protobuf's text format.
    pub fn parse(text: &str) -> Result<Self> {
        Self::new(text_format::parse(text.as_bytes())?)
    }

    /// A schema of exactly these columns. Its text has the nearest types that the format knows.
    pub fn from_fields(fields: Vec<Field>) -> Self {
        let mut draft = Draft::default();
        fields.into_iter().for_each(|field| draft.add_field(field));
        draft.finish()
    }

    /// The same schema, in which `fields` have their own types and not the nearest in the text.
    #[doc(hidden)]
    pub fn with_exact(mut self, fields: impl IntoIterator<Item = Field>) -> Self {
        self.exact.extend(fields.into_iter().map(|field| (field.name, field.ty)));
        self
    }

    /// The schema in protobuf's text format.
    pub fn to_text(&self) -> String {
        self.message.to_string()
    }

    /// The name of every raw column, whether or not it can be read.
    #[doc(hidden)]
    pub fn column_names(&self) -> BTreeSet<String> {
        let declared = self.declared.columns.iter().filter_map(|column| column.path.last());
        declared.chain(self.unsupported.iter().map(|(name, _)| name)).cloned().collect()
    }

    fn new(message: Message) -> Result<Self> {
        let declared = Declarations::read(&message)?;
        Ok(Self { message, declared, exact: BTreeMap::new(), unsupported: Vec::new() })
    }

    /// The schema of a message that this module made, which is therefore well formed.
    fn built(message: Message) -> Self {
        Self::new(message).expect("a schema written by fullpass can be read by it")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_fields_it_does_not_know() {
        let text = "feature {\n  name: \"a\"\n  type: INT\n  \
                    drift_comparator {\n    x: 1e-2\n  }\n}\n\
                    default_environment: \"SERVING\"\n";
        assert_eq!(Schema::parse(text).unwrap().to_text(), text);
    }

    #[test]
    fn reads_the_utf_16_that_powershell_writes() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let units = "\u{feff}feature { name: 'é' type: INT }\r\n".encode_utf16();
        std::fs::write(&file, Vec::from_iter(units.flat_map(u16::to_le_bytes))).unwrap();
        assert_eq!(Schema::read(file.path()).unwrap().fields()[0].name, "é");
    }

    #[test]
    fn a_wrong_value_names_its_file_and_line() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for (feature, problem) in [
            ("name: 'a' type: DOUBLE", "'type' takes one of TYPE_UNKNOWN, BYTES, INT, FLOAT"),
            ("name: 'a' shape { dim { size: -1 } }", "'size' takes a size of 0 or more"),
            ("name: a", "'name' takes a quoted string, but found a"),
            ("type: INT", "'feature' takes a message with a name"),
        ] {
            std::fs::write(&file, format!("\nfeature {{ {feature} }}")).unwrap();
            let error = Schema::read(file.path()).unwrap_err().to_string();
            let expected = format!("{}: line 2: {problem}", file.path().display());
            assert!(error.starts_with(&expected), "{error}");
        }
    }
}

//! What a user can say about files that the files cannot say of themselves.

use fullpass_core::timestamp::DateOrder;
use serde::{Deserialize, Serialize};

/// How to read files. Whatever is left as `None` is found from each file.
///
/// It holds all that can make the same bytes give other rows, so it is part of a cache's keys.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The encoding of a CSV file that is not UTF-8, such as `windows-1252` or `utf-16`.
    pub encoding: Option<String>,
    /// The character between the fields of a CSV file.
    pub delimiter: Option<char>,
    /// The decimal mark of a CSV file, `.` or `,`. The other mark may then separate thousands.
    pub decimal: Option<char>,
    /// The order of day, month and year in a CSV file's dates.
    pub date_order: Option<DateOrder>,
    /// The line of a CSV file that names its columns, counted from 1.
    pub header_line: Option<usize>,
    /// How many lines at the end of a CSV file, such as totals, are not records.
    pub footer_lines: Option<usize>,
    /// The name of one column of bytes, which holds each record unparsed.
    pub raw_records: Option<String>,
}

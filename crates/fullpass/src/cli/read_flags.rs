//! The flags that say how to read the input files.

use clap::Args;
use fullpass_core::timestamp::DateOrder;
use fullpass_io::ReadOptions;

#[derive(Args)]
#[command(next_help_heading = "Reading files")]
pub struct ReadFlags {
    /// The encoding of CSV files, such as windows-1252 or utf-16 [default: utf-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The character between CSV fields [default: found from each file]
    #[arg(long, value_name = "CHARACTER")]
    delimiter: Option<char>,
    /// The decimal mark in CSV files, . or , so that the other may separate thousands
    #[arg(long, value_name = "MARK")]
    decimal: Option<char>,
    /// How CSV files write a date such as 01/02/2024: dmy, mdy or ymd
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// The line of each CSV file that names its columns [default: found from each file]
    #[arg(long, value_name = "N")]
    header_line: Option<usize>,
    /// How many lines at the end of each CSV file, such as totals, to leave out
    #[arg(long, value_name = "N")]
    footer_lines: Option<usize>,
    /// Read each TFRecord record or line of text unparsed, as this one column of bytes
    #[arg(long, value_name = "COLUMN")]
    raw_records: Option<String>,
}

impl ReadFlags {
    pub fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.encoding.clone_from(&self.encoding);
        options.delimiter = self.delimiter;
        options.decimal = self.decimal;
        options.date_order = self.date_order;
        options.header_line = self.header_line;
        options.footer_lines = self.footer_lines;
        options.raw_records.clone_from(&self.raw_records);
        options
    }
}

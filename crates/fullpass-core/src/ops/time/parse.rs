//! Reading timestamps from text.

use jiff::civil::DateTime;
use jiff::fmt::strtime::BrokenDownTime;
use serde::{Deserialize, Serialize};

use super::zone::{Ambiguous, Zone, microseconds};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise::{self, begin};
use crate::timestamp::{DateOrder, WrittenDate, from_civil};
use crate::{DType, Expr, Result, Tensor, Type, bail, error, means_missing, quoted};

const EXAMPLE: DateTime = DateTime::constant(2024, 12, 31, 10, 59, 58, 123_456_000);

/// The options of [`parse_datetime`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ParseOptions {
    /// A `strptime` format. By default, ISO 8601 and the other usual spellings are read.
    pub format: Option<String>,
    /// Without a format, the order of day, month and year in a date such as `01/02/2024`.
    pub date_order: Option<DateOrder>,
    /// The zone of a time that is written with no offset. By default, UTC.
    pub time_zone: Option<String>,
    /// What to make of such a time if the zone's clocks show it twice or never.
    pub ambiguous: Ambiguous,
    /// Whether text that cannot be read gives null, rather than an error.
    pub lenient: bool,
}

/// The timestamp that each string spells. In a nullable column, `NA` and the like are null.
pub fn parse_datetime(x: &Expr, options: ParseOptions) -> Result<Expr> {
    let says_how = options.format.is_some() || options.date_order.is_some();
    if x.dtype() == DType::Timestamp && !says_how && options.time_zone.is_none() {
        return Ok(x.clone());
    }
    elementwise::apply(Parse { options }, &[x])
}

#[derive(Debug, Serialize, Deserialize)]
struct Parse {
    options: ParseOptions,
}

#[typetag::serde(name = "parse_datetime")]
impl Operator for Parse {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        if !x.dtype().is_text() {
            let instead = if x.dtype().is_numeric() { "from_epoch" } else { "assume_time_zone" };
            bail!(Graph, "parse_datetime needs text, not {}; see {instead}", x.dtype());
        }
        Parser::new(&self.options, x)?;
        let nullable = x.ty().nullable || self.options.lenient;
        Ok(x.ty().with_dtype(DType::Timestamp).with_nullable(nullable))
    }

    fn kernel(&self, inputs: &[Node], _: &Type) -> Result<Kernel> {
        let parser = Parser::new(&self.options, &inputs[0])?;
        kernel(move |x, out| parser.parse_all(x[0], out))
    }
}

struct Parser {
    options: ParseOptions,
    zone: Option<Zone>,
    is_nullable: bool,
}

impl Parser {
    fn new(options: &ParseOptions, x: &Node) -> Result<Self> {
        if options.format.is_some() && options.date_order.is_some() {
            bail!(Graph, "give a format or a date_order, not both");
        }
        options.format.iter().try_for_each(|format| check_format(format))?;
        Ok(Self {
            options: options.clone(),
            zone: options.time_zone.as_deref().map(|name| Zone::named(Some(name))).transpose()?,
            is_nullable: x.ty().nullable,
        })
    }

    fn parse_all(&self, x: &Tensor, out: &mut Tensor) -> Result<()> {
        begin(&[x], out)?;
        // Dates often come in runs.
        let mut latest: Option<(&[u8], Option<i64>)> = None;
        for (index, text) in x.strings().iter().enumerate() {
            let instant = match latest {
                _ if x.nulls.get(index) => None,
                Some((same, instant)) if same == text => instant,
                _ => {
                    let parsed = self.parse(text);
                    let parsed = parsed.map_err(|e| e.at_row(x.shape.row_of_element(index)))?;
                    latest.insert((text, parsed)).1
                }
            };
            out.buffer().push(instant.unwrap_or(0));
            if instant.is_none() {
                out.nulls.set(index);
            }
        }
        Ok(())
    }

    fn parse(&self, text: &[u8]) -> Result<Option<i64>> {
        let ParseOptions { date_order, ambiguous, lenient, .. } = self.options;
        if self.is_nullable && means_missing(text.trim_ascii()) {
            return Ok(None);
        }
        let read = match &self.options.format {
            Some(format) => by_format(format, text.trim_ascii()).map_err(|cause| {
                error!(Data, "{} does not match the format {format:?}: {cause}", quoted(text))
            }),
            None => match WrittenDate::parse(text).map(|date| (date.timestamp(date_order), date)) {
                Some((Ok(instant), date)) => Ok((instant, date.offset.is_some())),
                // Nulls would hide that only the dates after the 12th had been read.
                Some((Err(doubt), _)) if date_order.is_none() => {
                    let settle = "give parse_datetime a date_order (\"dmy\", \"mdy\") or a format";
                    bail!(Data, "{} {doubt}; {settle}", quoted(text))
                }
                Some((Err(doubt), _)) => Err(error!(Data, "{} {doubt}", quoted(text))),
                None => Err(error!(
                    Data,
                    "cannot read {} as a timestamp; give parse_datetime a format, or \
                     strict=False to make it null",
                    quoted(text)
                )),
            },
        };
        let instant = read.and_then(|(instant, has_offset)| match &self.zone {
            Some(zone) if !has_offset => zone.instant_of(instant, ambiguous),
            _ => Ok(instant),
        });
        match instant {
            Err(_) if lenient => Ok(None),
            other => other.map(Some),
        }
    }
}

/// Refuses a format that cannot read what it writes, as a lenient parse would give only nulls.
fn check_format(format: &str) -> Result<()> {
    let example = Zone::named(Some("Europe/Paris"))?.0.to_zoned_datetime(EXAMPLE);
    let written = example.and_then(|example| BrokenDownTime::from(&example).to_string(format));
    match written.and_then(|text| by_format(format, text.as_bytes())) {
        Ok(_) => Ok(()),
        Err(cause) => bail!(Graph, "the format {format:?} cannot read a date: {cause}"),
    }
}

/// The timestamp, and whether the text gave an offset.
fn by_format(format: &str, text: &[u8]) -> Result<(i64, bool), jiff::Error> {
    let mut fields = BrokenDownTime::parse(format, text)?;
    if let Some(instant) = fields.timestamp() {
        return Ok((instant.as_microsecond(), true));
    }
    if fields.iana_time_zone().is_some() {
        return Ok((fields.to_zoned_datetime()?.timestamp().as_microsecond(), true));
    }
    // A format such as `%Y-%m` stands for the first day.
    let weeks = [fields.iso_week(), fields.monday_based_week(), fields.sunday_based_week()];
    if fields.day().is_none() && fields.day_of_year().is_none() && weeks == [None; 3] {
        fields.set_month(fields.month().or(Some(1)))?;
        fields.set_day(Some(1))?;
    }
    let offset = fields.offset().map(microseconds);
    Ok((from_civil(fields.to_datetime()?) - offset.unwrap_or(0), offset.is_some()))
}

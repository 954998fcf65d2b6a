//! Writing timestamps as text.

use jiff::Timestamp;
use jiff::fmt::strtime::BrokenDownTime;
use serde::{Deserialize, Serialize};

use super::zone::Zone;
use super::{check_timestamps, timestamps};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::ops::elementwise;
use crate::ops::text::try_write;
use crate::timestamp::to_civil;
use crate::{DType, Expr, Result, Type, error};

const ISO_8601: &str = "%Y-%m-%dT%H:%M:%S%.f%:z";

/// Each timestamp in a `strftime` format or else in ISO 8601, as it reads in `time_zone` or UTC.
pub fn format_datetime(x: &Expr, format: Option<&str>, time_zone: Option<&str>) -> Result<Expr> {
    let (format, zone) = (format.unwrap_or(ISO_8601).to_owned(), time_zone.map(str::to_owned));
    elementwise::apply(Format { format, zone }, &[&timestamps(x)?])
}

#[derive(Debug, Serialize, Deserialize)]
struct Format {
    format: String,
    zone: Option<String>,
}

#[typetag::serde(name = "format_datetime")]
impl Operator for Format {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x] = operands(inputs)?;
        check_timestamps(x)?;
        write(0, &self.format, &Zone::named(self.zone.as_deref())?, &mut Vec::new())
            .map_err(|error| error!(Graph, "{error}"))?;
        Ok(x.ty().with_dtype(DType::String))
    }

    fn kernel(&self, _: &[Node], _: &Type) -> Result<Kernel> {
        let (format, zone) = (self.format.clone(), Zone::named(self.zone.as_deref())?);
        kernel(move |x, out| {
            try_write(x, out, |index, text| write(x[0].slice()[index], &format, &zone, text))
        })
    }
}

fn write(instant: i64, format: &str, zone: &Zone, text: &mut Vec<u8>) -> Result<()> {
    let fields = match Timestamp::from_microsecond(instant) {
        Ok(instant) => BrokenDownTime::from(&instant.to_zoned_datetime(zone.0.clone())),
        // 9999-12-31, which often stands for "never", is past the library's last instant.
        Err(_) => {
            let mut fields = BrokenDownTime::from(to_civil(zone.clock_at(instant))?);
            fields.set_offset(Some(zone.0.to_offset(Timestamp::MAX)));
            fields
        }
    };
    let written = fields.format(format, text);
    written.map_err(|cause| error!(Data, "cannot write a date as {format:?}: {cause}"))
}

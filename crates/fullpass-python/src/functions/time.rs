//! Dates and times.

use fullpass_core::ops::time::*;

super::family! {
    parse_datetime(expr, option),
    format_datetime(expr, maybe_text, maybe_text),
    datetime_part(expr, option, maybe_text),
    assume_time_zone(expr, option_ref[String], option),
    truncate_datetime(expr, option, maybe_text),
    shift_datetime(expr, maybe_expr, maybe_expr, maybe_text),
    time_between(expr, expr, option),
    to_epoch(expr, option),
    from_epoch(expr, option),
    cyclic_encode(expr, option, maybe_text),
}

//! Dates as people and their programs write them.

use std::str::FromStr;

use jiff::civil::{Date, Time};
use serde::{Deserialize, Serialize};

use super::{SECOND, from_civil};
use crate::{Error, Result, bail};

const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
/// A year of two digits is in the 1900s from this one on, as in C's `strptime`.
const FIRST_SHORT_YEAR: i16 = 69;

/// The order of day, month and year in a date such as `01/02/2024`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    /// Day, month, year.
    Dmy,
    /// Month, day, year.
    Mdy,
    /// Year, month, day.
    Ymd,
}

impl FromStr for DateOrder {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match name {
            "dmy" => Self::Dmy,
            "mdy" => Self::Mdy,
            "ymd" => Self::Ymd,
            _ => bail!(Usage, "the order of a date is dmy, mdy or ymd, not '{name}'"),
        })
    }
}

/// A date and perhaps a time, taken apart. Which number is the day may still be open.
#[derive(Clone, Copy, Debug)]
pub struct WrittenDate {
    numbers: [i16; 3],
    form: Form,
    time: Time,
    /// The seconds ahead of UTC, if they are written.
    pub offset: Option<i32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    /// `2024-01-02` or `2 Jan 2024`.
    Certain(DateOrder),
    /// `01/02/2024`.
    YearLast,
    /// `01/02/24` or `02-Jan-24`.
    ShortYear { names_month: bool },
}

impl WrittenDate {
    /// Takes `text` apart, if it is a real date in at least one order.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let mut rest = Cursor(text.trim_ascii());
        let (numbers, form) = rest.date()?;
        let (time, offset) = if rest.0.is_empty() { (Time::MIN, None) } else { rest.clock()? };
        let written = Self { numbers, form, time, offset };
        let mut orders = [DateOrder::Ymd, DateOrder::Dmy, DateOrder::Mdy].into_iter();
        (rest.0.is_empty() && orders.any(|order| written.date(order).is_some())).then_some(written)
    }

    /// Whether the year has two digits, which leaves both its place and its century open.
    pub fn has_short_year(&self) -> bool {
        matches!(self.form, Form::ShortYear { .. })
    }

    /// Whether the day and the month are both numbers before the year.
    pub fn depends_on_order(&self) -> bool {
        self.form == Form::YearLast
    }

    /// The order that this date proves its writer to use, as `13/01/2024` does.
    pub fn shown_order(&self) -> Option<DateOrder> {
        match self.numbers {
            [13..=31, _, _] if self.depends_on_order() => Some(DateOrder::Dmy),
            [_, 13..=31, _] if self.depends_on_order() => Some(DateOrder::Mdy),
            _ => None,
        }
    }

    /// The timestamp, taking a time with no offset as UTC, or the rest of a sentence about the
    /// text that says why there is none.
    pub fn timestamp(&self, order: Option<DateOrder>) -> Result<i64, &'static str> {
        let order = match (order.or(self.shown_order()), self.form) {
            (Some(order), _) | (None, Form::Certain(order)) => order,
            (None, Form::YearLast) if self.numbers[0] == self.numbers[1] => DateOrder::Dmy,
            (None, Form::YearLast) => {
                return Err("is ambiguous: the day or the month may come first");
            }
            (None, Form::ShortYear { .. }) => return Err("is ambiguous: its year has two digits"),
        };
        let date = self.date(order).ok_or(match order {
            DateOrder::Dmy => "is not a date in the order day, month, year",
            DateOrder::Mdy => "is not a date in the order month, day, year",
            DateOrder::Ymd => "is not a date in the order year, month, day",
        })?;
        Ok(from_civil(date.to_datetime(self.time)) - i64::from(self.offset.unwrap_or(0)) * SECOND)
    }

    fn date(&self, order: DateOrder) -> Option<Date> {
        let [a, b, c] = self.numbers;
        let (mut year, month, day) = match (self.form, order) {
            (Form::YearLast, DateOrder::Ymd) => return None,
            (Form::Certain(DateOrder::Ymd), _) | (Form::ShortYear { .. }, DateOrder::Ymd) => {
                (a, b, c)
            }
            (Form::Certain(DateOrder::Mdy), _) => (c, a, b),
            (Form::Certain(_) | Form::ShortYear { names_month: true }, _) => (c, b, a),
            (_, DateOrder::Dmy) => (c, b, a),
            (_, DateOrder::Mdy) => (c, a, b),
        };
        if self.has_short_year() {
            year += if year < FIRST_SHORT_YEAR { 2000 } else { 1900 };
        }
        Date::new(year, month as i8, day as i8).ok()
    }
}

/// One of the three parts of a date.
#[derive(Clone, Copy)]
enum Part {
    Year(i16),
    /// One or two digits.
    Number(i16),
    Month(i16),
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn date(&mut self) -> Option<([i16; 3], Form)> {
        use Part::{Month, Number, Year};
        if self.name(WEEKDAYS).is_some() {
            self.gap()?;
        }
        let (a, first, b) = (self.part()?, self.gap()?, self.part()?);
        let (second, c) = (self.gap()?, self.part()?);
        let is_punctuated = first == second && first != b' ';
        Some(match (a, b, c) {
            (Year(a), Number(b), Number(c)) if is_punctuated => {
                ([a, b, c], Form::Certain(DateOrder::Ymd))
            }
            (Number(a), Number(b), Year(c)) if is_punctuated => ([a, b, c], Form::YearLast),
            (Number(a), Number(b), Number(c)) if is_punctuated => {
                ([a, b, c], Form::ShortYear { names_month: false })
            }
            (Year(a), Month(b), Number(c)) => ([a, b, c], Form::Certain(DateOrder::Ymd)),
            (Number(a), Month(b), Year(c)) => ([a, b, c], Form::Certain(DateOrder::Dmy)),
            (Month(a), Number(b), Year(c)) => ([a, b, c], Form::Certain(DateOrder::Mdy)),
            (Number(a), Month(b), Number(c)) => ([a, b, c], Form::ShortYear { names_month: true }),
            _ => return None,
        })
    }

    fn part(&mut self) -> Option<Part> {
        match self.take(u8::is_ascii_digit) {
            [] => self.name(MONTHS).map(|index| Part::Month(index as i16 + 1)),
            digits @ [_, _, _, _] => Some(Part::Year(value(digits) as i16)),
            digits @ ([_] | [_, _]) => {
                if self.0.first().is_some_and(u8::is_ascii_lowercase) {
                    self.one_of(&["st", "nd", "rd", "th"]);
                }
                Some(Part::Number(value(digits) as i16))
            }
            _ => None,
        }
    }

    /// The mark between two parts. Any that ends in a space counts as a space.
    fn gap(&mut self) -> Option<u8> {
        match self.take(|byte| b"-/., ".contains(byte)) {
            [mark @ (b'-' | b'/' | b'.')] => Some(*mark),
            [.., b' '] => Some(b' '),
            _ => None,
        }
    }

    /// Which of `names` comes next, in full or cut to three letters or more.
    fn name(&mut self, names: &str) -> Option<usize> {
        let word = Cursor(self.0).take(u8::is_ascii_alphabetic);
        let begins = |name: &str| {
            name.as_bytes().get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        let index = (word.len() >= 3).then(|| names.split(' ').position(begins))??;
        self.0 = &self.0[word.len()..];
        Some(index)
    }

    fn clock(&mut self) -> Option<(Time, Option<i32>)> {
        self.one_of(&["T", ", ", " at ", " "])?;
        self.spaces();
        let mut hour = match self.take(u8::is_ascii_digit) {
            digits @ ([_] | [_, _]) => value(digits),
            _ => return None,
        };
        self.mark(b':')?;
        let (minute, mut second, mut microsecond) = (self.two_digits()?, 0, 0);
        if self.mark(b':').is_some() {
            second = self.two_digits()?;
            if self.mark(b'.').or_else(|| self.mark(b',')).is_some() {
                let digits = self.take(u8::is_ascii_digit);
                let kept = digits.get(..digits.len().clamp(1, 6))?;
                microsecond = value(kept) * 10_i32.pow(6 - kept.len() as u32);
            }
        }
        self.spaces();
        if let Some(half) = self.one_of(&["am", "pm"]) {
            hour = (1..=12).contains(&hour).then_some(hour % 12 + 12 * half as i32)?;
            self.spaces();
        }
        let time = Time::new(hour as i8, minute as i8, second as i8, microsecond * 1000).ok()?;
        let named = self.one_of(&["Z", "UTC", "GMT"]).map(|_| 0);
        Some((time, if self.0.is_empty() { named } else { Some(self.offset()?) }))
    }

    fn offset(&mut self) -> Option<i32> {
        let sign = [1, -1][self.one_of(&["+", "-"])?];
        let mut seconds = self.two_digits().filter(|&hours| hours < 24)? * 3600;
        for unit in [60, 1] {
            if self.0.first().is_some_and(|&next| next != b' ') {
                self.mark(b':');
                seconds += self.two_digits().filter(|&count| count < 60)? * unit;
            }
        }
        Some(sign * seconds)
    }

    fn two_digits(&mut self) -> Option<i32> {
        let (digits, rest) = self.0.split_at_checked(2)?;
        self.0 = rest;
        digits.iter().all(u8::is_ascii_digit).then(|| value(digits))
    }

    /// Newer systems put a narrow no-break space before `PM`.
    fn spaces(&mut self) {
        while self.one_of(&[" ", "\u{202f}", "\u{a0}"]).is_some() {}
    }

    fn mark(&mut self, mark: u8) -> Option<()> {
        self.0 = self.0.strip_prefix(&[mark])?;
        Some(())
    }

    /// Steps over the first of `words` that comes next, in any letter case.
    #[inline]
    fn one_of(&mut self, words: &[&str]) -> Option<usize> {
        let is_next = |word: &&str| {
            self.0.get(..word.len()).is_some_and(|next| next.eq_ignore_ascii_case(word.as_bytes()))
        };
        let index = words.iter().position(is_next)?;
        self.0 = &self.0[words[index].len()..];
        Some(index)
    }

    #[inline]
    fn take(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(self.0.iter().take_while(|byte| wanted(byte)).count());
        self.0 = rest;
        taken
    }
}

fn value(digits: &[u8]) -> i32 {
    digits.iter().fold(0, |value, digit| value * 10 + i32::from(digit - b'0'))
}

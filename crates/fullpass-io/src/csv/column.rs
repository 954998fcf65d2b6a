//! Turns the fields of one column into a tensor, a block at a time.

use std::ops::Range;

use fullpass_core::timestamp::DateOrder;
use fullpass_core::{
    Axis, DType, Element, Mask, Result, Shape, Storage, Strings, Tensor, Type, Values, error,
    quoted,
};

use super::cell::{self, Cell};
use super::dates;
use super::dialect::Dialect;
use super::digits::{self, Float};
use super::encoding::NAME_THE_ENCODING;
use super::lists;
use super::records::Records;
use crate::survey::widen_dtype;

/// Where a column's type came from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Typing {
    /// Whatever can be read as the type is: `007` is 7.
    Given,
    /// A value that would have led to another type is refused: `007` is text.
    Guessed,
}

/// Where a column is in one file, and how its dates are written there.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub position: usize,
    pub date_order: Option<DateOrder>,
}

/// One column being read. Until it is finished, it has one element for each record.
pub(super) struct Column<'a> {
    ty: &'a Type,
    typing: Typing,
    position: usize,
    date_order: Option<DateOrder>,
    /// The elements, unless they are text.
    values: Values,
    offsets: Vec<usize>,
    bytes: Vec<u8>,
    missing: Vec<bool>,
    /// Whether the fields are lists in JSON, once that is known.
    is_json: Option<bool>,
}

impl<'a> Column<'a> {
    pub fn new(ty: &'a Type, typing: Typing, Place { position, date_order }: Place) -> Self {
        let values = Values::new(ty.dtype.storage());
        let (offsets, bytes, missing) = (vec![0], vec![], vec![]);
        Self { ty, typing, position, date_order, values, offsets, bytes, missing, is_json: None }
    }

    /// Appends this column of the current block of `records`.
    pub fn append(&mut self, records: &Records<'_>) -> Result<()> {
        reserve_for_chunk(&mut self.missing, records.rows(), records);
        self.missing.resize(records.first_row + records.rows(), false);
        self.is_json = self.is_json.or_else(|| lists::holds_json(self.ty, records, self.position));
        if self.is_json == Some(true) {
            self.offsets.resize(records.first_row + 1, self.bytes.len());
            self.append_text(records);
            return Ok(());
        }
        match self.ty.dtype.storage() {
            Storage::Bool => self.append_parsed(records, |_, _| None, |cell| cell.flag()),
            Storage::Int if self.ty.dtype == DType::Timestamp => self.append_dates(records),
            Storage::Int if self.ty.dtype == DType::Int64 => {
                self.append_parsed(records, digits::integer, |cell| cell.integer())
            }
            Storage::Int => {
                let (min, max) = self.ty.dtype.integer_range().into_inner();
                let fits = move |value: &i64| (min..=max).contains(value);
                self.append_parsed(
                    records,
                    move |text, field| digits::integer(text, field).filter(fits),
                    |cell| cell.integer().filter(fits),
                )
            }
            Storage::F32 => self.append_floats::<f32>(records),
            Storage::F64 => self.append_floats::<f64>(records),
            Storage::Bytes => {
                self.append_text(records);
                Ok(())
            }
        }
    }

    fn append_floats<F: Float + Element>(&mut self, records: &Records<'_>) -> Result<()> {
        match records.dialect.decimal_mark {
            Some(mark) => self.append_parsed(
                records,
                move |text, field| digits::decimal::<F>(text, field, mark),
                |cell| cell.float(),
            ),
            None => self.append_parsed(records, |_, _| None, |cell| cell.float::<F>()),
        }
    }

    /// Reads each field with `quick` or, if that declines, with `thorough`.
    #[inline(never)]
    fn append_parsed<T: Element>(
        &mut self,
        records: &Records<'_>,
        quick: impl Fn(&[u8], Range<usize>) -> Option<T>,
        thorough: impl Fn(&Cell<'_>) -> Option<T>,
    ) -> Result<()> {
        let (text, first_row) = (records.text, records.first_row);
        let values = T::buffer(&mut self.values);
        reserve_for_chunk(values, records.rows(), records);
        values.resize(first_row + records.rows(), T::default());
        let (values, missing) = (&mut values[first_row..], &mut self.missing[first_row..]);
        for (row, (value, field)) in
            values.iter_mut().zip(records.column(self.position)).enumerate()
        {
            if field.is_empty() {
                missing[row] = true;
            } else if let Some(parsed) = quick(text, field.clone()) {
                *value = parsed;
            } else {
                match parse(&text[field], records.dialect, self.ty.dtype, self.typing, &thorough) {
                    Ok(Some(parsed)) => *value = parsed,
                    Ok(None) => missing[row] = true,
                    Err(error) => return Err(error.at_row(first_row + row)),
                }
            }
        }
        Ok(())
    }

    fn append_dates(&mut self, records: &Records<'_>) -> Result<()> {
        let values = i64::buffer(&mut self.values);
        reserve_for_chunk(values, records.rows(), records);
        for (row, field) in (records.first_row..).zip(records.column(self.position)) {
            let instant = dates::read(&records.text[field], records.dialect, self.date_order);
            let instant = instant.map_err(|error| error.at_row(row))?;
            values.push(instant.unwrap_or(0));
            self.missing[row] = instant.is_none();
        }
        Ok(())
    }

    fn append_text(&mut self, records: &Records<'_>) {
        reserve_for_chunk(&mut self.offsets, records.rows(), records);
        if records.first_row == 0 {
            let length = records.column(self.position).map(|field| field.len()).sum();
            reserve_for_chunk(&mut self.bytes, length, records);
        }
        let missing = &mut self.missing[records.first_row..];
        self.offsets.extend(records.column(self.position).zip(missing).map(|(field, missing)| {
            *missing = !records.dialect.append_text(&records.text[field], &mut self.bytes);
            self.bytes.len()
        }));
    }

    /// Checks the elements and gives them the shape of their type.
    pub fn finish(self) -> Result<Tensor> {
        let Self { ty, mut values, offsets, bytes, missing, is_json, .. } = self;
        if is_json == Some(true) || missing.is_empty() {
            return lists::from_json(ty, &Strings::from_parts(offsets, bytes), &missing);
        }
        if ty.dtype.is_text() {
            let strings = Strings::from_parts(offsets, bytes);
            if ty.dtype == DType::String {
                check_utf8(&strings)?;
            }
            values = strings.into();
        }
        if ty.is_ragged() {
            return Ok(lists(&values, missing, ty.nullable));
        }
        let shape = Shape::dense(missing.len(), &vec![1; ty.rank()]);
        let has_missing = missing.iter().fold(false, |any, missing| any | missing);
        let nulls = if has_missing { Mask::from(missing) } else { Mask::default() };
        if let Some(row) = nulls.positions().next().filter(|_| !ty.nullable) {
            return Err(error!(Mismatch, "a value is required, but it is missing").at_row(row));
        }
        Ok(Tensor { shape, values, nulls, ..Tensor::default() })
    }
}

/// At the first block, which needs `length` items, makes room for a chunk of blocks like it.
fn reserve_for_chunk<T>(buffer: &mut Vec<T>, length: usize, records: &Records<'_>) {
    if records.first_row == 0 {
        let blocks = records.text.len() as f64 / records.position as f64;
        buffer.reserve((length as f64 * blocks * 1.1) as usize);
    }
}

#[cold]
#[inline(never)]
fn parse<T>(
    field: &[u8],
    dialect: Dialect,
    dtype: DType,
    typing: Typing,
    convert: impl Fn(&Cell<'_>) -> Option<T>,
) -> Result<Option<T>> {
    let cell = Cell::new(field, dialect);
    if matches!(cell, Cell::Missing) {
        return Ok(None);
    }
    cell.check_unambiguous(dialect)?;
    // `3.0` loses nothing as an integer, so it is no reason to give up a guess.
    let refutes_guess = || {
        cell.is_zero_padded()
            || cell.dtype().is_some_and(|own| widen_dtype(own, dtype) == DType::String)
    };
    match convert(&cell) {
        Some(value) if typing == Typing::Given || !refutes_guess() => Ok(Some(value)),
        _ => Err(cell::mismatch(field, dialect, dtype)),
    }
}

fn check_utf8(strings: &Strings) -> Result<()> {
    let (offsets, bytes) = strings.parts();
    let all = simdutf8::basic::from_utf8(bytes);
    if all.is_ok_and(|all| offsets.iter().all(|&offset| all.is_char_boundary(offset))) {
        return Ok(());
    }
    let row = strings.iter().take_while(|string| str::from_utf8(string).is_ok()).count();
    let shown = quoted(strings.get(row));
    Err(error!(Data, "{shown} is not UTF-8; {NAME_THE_ENCODING}").at_row(row))
}

/// Each element as a list of one, and each missing element as a list of none.
fn lists(elements: &Values, missing: Vec<bool>, nullable: bool) -> Tensor {
    let rows = missing.len();
    let mut values = Values::new(elements.storage());
    values.take_from(elements, (0..rows).filter(|&row| !missing[row]));
    let mut axis = Axis::ragged(vec![0]);
    missing.iter().for_each(|&missing| axis.push_length(usize::from(!missing)));
    let absent = if nullable { missing.into() } else { Mask::default() };
    Tensor { shape: Shape { rows, axes: vec![axis] }, values, absent, ..Tensor::default() }
}

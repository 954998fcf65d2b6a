//! What records show of their features.

use fullpass_core::{DType, Result};

use super::chunks::Chunk;
use super::example::{Example, Kind, List, NamedMessages, for_each_step};
use super::wire::Malformed;
use crate::{ColumnSurvey, Nesting, Survey};

/// Looks at every feature and feature list of `chunk`.
pub(super) fn survey(chunk: &Chunk) -> Result<Survey> {
    let mut example = Example::default();
    let (mut features, mut feature_lists) = (Vec::new(), Vec::new());
    chunk.for_each_record(|_, record| {
        example.read(record)?;
        for (id, feature) in example.features.iter() {
            let seen = Seen::of(&mut features, id);
            if let Some(length) = seen.add_values(feature)? {
                seen.add_length(length);
            }
        }
        for (id, steps) in example.feature_lists.iter() {
            let seen = Seen::of(&mut feature_lists, id);
            let length = for_each_step(steps, |step| seen.add_values(step).map(drop))?;
            seen.add_length(length);
        }
        Ok(())
    })?;

    let mut columns = describe(&example.features, &features, &Nesting::Feature);
    let lists = describe(&example.feature_lists, &feature_lists, &Nesting::Lists(vec![None, None]));
    for list in lists {
        match example.features.find(list.name.as_bytes()) {
            Some(id) => {
                let what = "both a feature and a feature list".to_owned();
                columns[id].nesting = Nesting::Unsupported(what);
            }
            None => columns.push(list),
        }
    }
    Ok(Survey { rows: chunk.rows as u64, is_guess: false, columns })
}

fn describe(names: &NamedMessages<'_>, seen: &[Seen], nesting: &Nesting) -> Vec<ColumnSurvey> {
    let column = |(name, seen): (&[u8], &Seen)| ColumnSurvey {
        name: String::from_utf8_lossy(name).into_owned(),
        dtype: seen.dtype.or(seen.dtype_of_empty),
        nesting: match str::from_utf8(name) {
            Ok(_) => nesting.clone(),
            Err(_) => Nesting::Unsupported("a feature whose name is not UTF-8".to_owned()),
        },
        present: seen.present,
        lengths: seen.lengths,
        ..ColumnSurvey::default()
    };
    names.names().zip(seen).map(column).collect()
}

#[derive(Clone, Default)]
struct Seen {
    dtype: Option<DType>,
    /// The kind of an empty list, which fits any type and so counts only if there is no other.
    dtype_of_empty: Option<DType>,
    present: u64,
    lengths: Option<(usize, usize)>,
}

impl Seen {
    fn of(all: &mut Vec<Self>, id: usize) -> &mut Self {
        all.resize(all.len().max(id + 1), Self::default());
        &mut all[id]
    }

    /// Notes the type of a Feature's values and counts them, unless it has no kind.
    fn add_values(&mut self, feature: &[u8]) -> Result<Option<usize>, Malformed> {
        let Some(list) = List::of(feature)? else { return Ok(None) };
        let dtype = match list.kind {
            Kind::Bytes => DType::Bytes,
            Kind::Float => DType::Float32,
            Kind::Int => DType::Int64,
        };
        let count = list.for_each_run(|_| Ok(()))?;
        if count == 0 {
            self.dtype_of_empty = Some(dtype);
        } else {
            // Numbers beside bytes have no common type: reading them names the first that differs.
            self.dtype = self.dtype.unwrap_or(dtype).promote(dtype).or(Some(DType::Bytes));
        }
        Ok(Some(count))
    }

    fn add_length(&mut self, length: usize) {
        let (min, max) = self.lengths.unwrap_or((length, length));
        self.lengths = Some((min.min(length), max.max(length)));
        self.present += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::super::TfRecordInput;
    use super::super::testing::{entry, example, file, floats, framed, ints, sequence, texts};
    use super::*;
    use crate::Input;

    #[test]
    fn reports_types_presence_and_lengths() {
        let first = [entry("n", &ints(&[1])), entry("t", &ints(&[])), entry("none", &[])];
        let second = [entry("t", &texts(&["a", "b"])), entry("n", &floats(&[0.5]))];
        let records = [
            example(&[&first[0], &first[1], &first[2]]),
            [example(&[&second[0], &second[1]]), sequence("s", &[vec![], ints(&[1])])].concat(),
            [example(&[&entry("both", &ints(&[1]))]), sequence("both", &[])].concat(),
        ];
        let file = file(&framed(records));
        let survey = TfRecordInput::new(file.path()).unwrap().sample().unwrap();
        assert_eq!((survey.rows, survey.is_guess), (3, false));

        let facts = survey.columns.iter().map(|c| (c.name.as_str(), c.dtype, c.present, c.lengths));
        let expected = [
            ("n", Some(DType::Float64), 2, Some((1, 1))),
            ("t", Some(DType::Bytes), 2, Some((0, 2))),
            ("none", None, 0, None),
            ("both", Some(DType::Int64), 1, Some((1, 1))),
            ("s", Some(DType::Int64), 1, Some((2, 2))),
        ];
        assert_eq!(facts.collect::<Vec<_>>(), expected);
        assert_eq!(survey.columns[0].nesting, Nesting::Feature);
        assert_eq!(survey.columns[4].nesting, Nesting::Lists(vec![None, None]));
        assert!(matches!(survey.columns[3].nesting, Nesting::Unsupported(_)));
    }
}

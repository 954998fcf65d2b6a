//! Guessing what was meant by a name or a word.

/// Whether `text` is how people or their tools write a missing number or date, in any letter case.
pub fn means_missing(text: &[u8]) -> bool {
    ["", "na", "n/a", "#n/a", "<na>", "nat", "null", "none", "nil", "\\n", "-"]
        .iter()
        .any(|word| text.eq_ignore_ascii_case(word.as_bytes()))
}

/// The number of edits between two names, whatever their letter case.
fn distance(a: &str, b: &str) -> usize {
    strsim::osa_distance(&a.to_lowercase(), &b.to_lowercase())
}

/// The candidate worth offering in place of `name`.
pub fn nearest_name<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let allowed = name.chars().count().div_ceil(3).min(4);
    let nearest = candidates.into_iter().map(|other| (distance(name, other), other)).min();
    nearest.filter(|(distance, _)| *distance <= allowed).map(|(_, other)| other)
}

/// Whether `given` is so close to `name` that it is surely meant for it. Names that differ only
/// in their digits, such as `day_1` and `day_2`, are siblings.
pub(crate) fn is_misspelling(given: &str, name: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        text.chars().filter(|c| !c.is_ascii_digit())
    }
    let allowed = match name.chars().count() {
        0..3 => 0,
        3..10 => 1,
        _ => 2,
    };
    let [a, b] = [given, name].map(|text| text.chars().flat_map(char::to_lowercase));
    is_within(a, b, allowed) && letters(given).ne(letters(name))
}

/// Whether [`distance`] is at most a few `edits`. Requests ask this, so it allocates nothing.
fn is_within<I: Iterator<Item = char> + Clone>(mut a: I, mut b: I, edits: usize) -> bool {
    loop {
        let (from_a, from_b) = (a.clone(), b.clone());
        match (a.next(), b.next()) {
            (None, None) => return true,
            (x, y) if x == y => {}
            _ if edits == 0 => return false,
            (x, y) => {
                let rest = |a: &I, b: &I| is_within(a.clone(), b.clone(), edits - 1);
                let is_changed = rest(&a, &b) || rest(&from_a, &b) || rest(&a, &from_b);
                return is_changed || (a.next() == y && b.next() == x && rest(&a, &b));
            }
        }
    }
}

/// Says that there is no `noun` called `name`, and offers the nearest or lists what there is.
pub fn no_such<'a>(noun: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 20;
    let known: Vec<&str> = known.into_iter().collect();
    let hint = match nearest_name(name, known.iter().copied()) {
        Some(nearest) => format!("did you mean '{nearest}'?"),
        None if known.is_empty() => "there are none".to_owned(),
        None if known.len() <= LISTED => format!("there are: {}", known.join(", ")),
        None => {
            format!("there are: {} and {} more", known[..LISTED].join(", "), known.len() - LISTED)
        }
    };
    format!("no {noun} named '{name}'; {hint}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offers_a_near_name_or_else_the_list() {
        let hint = |name| no_such("column", name, ["fare", "tips"]);
        assert_eq!(hint("Fair"), "no column named 'Fair'; did you mean 'fare'?");
        assert_eq!(hint("miles"), "no column named 'miles'; there are: fare, tips");
    }

    proptest::proptest! {
        #[test]
        fn the_bounded_search_agrees_with_the_distance(a in "[abé]{0,6}", b in "[abé]{0,6}") {
            for edits in 0..3 {
                assert_eq!(is_within(a.chars(), b.chars(), edits), distance(&a, &b) <= edits);
            }
        }
    }

    #[test]
    fn only_a_slip_is_a_misspelling() {
        for (given, name) in [("faer", "fare"), ("X", "x"), ("trip milse", "trip_miles")] {
            assert!(is_misspelling(given, name), "{given}");
        }
        for (given, name) in [("date", "fare"), ("y", "x"), ("day", "delay"), ("day_2", "day_1")] {
            assert!(!is_misspelling(given, name), "{given}");
        }
    }
}

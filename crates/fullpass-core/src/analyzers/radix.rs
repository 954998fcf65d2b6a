//! Sorting the keys of a batch of `float32`, which is most of the cost of its quantiles.

/// Below this many keys, comparing is quicker than counting.
const FEW: usize = 512;
const DIGIT_BITS: usize = 11;
const DIGITS: usize = 32_usize.div_ceil(DIGIT_BITS);

/// An integer that sorts as some number does.
pub trait SortKey: Ord + Sized {
    fn sort(keys: &mut Vec<Self>) {
        keys.sort_unstable();
    }
}

impl SortKey for i64 {}

impl SortKey for i32 {
    fn sort(keys: &mut Vec<Self>) {
        sort(keys);
    }
}

/// Sorts by one digit after another, least significant first.
fn sort(keys: &mut Vec<i32>) {
    if keys.len() < FEW {
        return keys.sort_unstable();
    }
    let digit = |key: i32, place: usize| {
        ((key ^ i32::MIN) as u32 >> (place * DIGIT_BITS)) as usize % (1 << DIGIT_BITS)
    };
    let mut counts = [[0_usize; 1 << DIGIT_BITS]; DIGITS];
    for &key in keys.iter() {
        (0..DIGITS).for_each(|place| counts[place][digit(key, place)] += 1);
    }
    let mut sorted = vec![0; keys.len()];
    for (place, starts) in counts.iter_mut().enumerate() {
        if starts[digit(keys[0], place)] == keys.len() {
            continue;
        }
        starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for &key in keys.iter() {
            let next = &mut starts[digit(key, place)];
            sorted[*next] = key;
            *next += 1;
        }
        std::mem::swap(keys, &mut sorted);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn sorts_keys_of_either_sign_and_keys_that_share_digits() {
        for mask in [-1, 0xff, i32::MIN | 0x7000] {
            let mut keys: Vec<i32> =
                (0..3000_i32).map(|i| i.wrapping_mul(-1640531535) & mask).collect();
            let mut expected = keys.clone();
            expected.sort_unstable();
            super::sort(&mut keys);
            assert_eq!(keys, expected);
        }
    }
}

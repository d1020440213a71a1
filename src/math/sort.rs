//! Sorts pairs of a 32-bit key and an index, each packed into one number.

const DIGIT_BITS: usize = 11;
/// Fewer keys than this take less time to compare than the digits' counts take to clear.
const LEAST_FOR_RADIX: usize = 512;

/// A radix sort, so that the time grows no faster than the list. The low halves must be ascending.
pub(crate) fn sort_by_high_half(keys: &mut Vec<u64>, spare: &mut Vec<u64>) {
    if keys.len() < LEAST_FOR_RADIX {
        return keys.sort_unstable();
    }
    let digit =
        |key: u64, pass: usize| (key >> (32 + DIGIT_BITS * pass)) as usize % (1 << DIGIT_BITS);
    let mut counts = [[0u32; 1 << DIGIT_BITS]; 3];
    for &key in keys.iter() {
        (0..3).for_each(|pass| counts[pass][digit(key, pass)] += 1);
    }
    spare.resize(keys.len(), 0);
    for (pass, places) in counts.iter_mut().enumerate() {
        if places[digit(keys[0], pass)] as usize == keys.len() {
            continue;
        }
        places.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for &key in keys.iter() {
            let place = &mut places[digit(key, pass)];
            spare[*place as usize] = key;
            *place += 1;
        }
        std::mem::swap(keys, spare);
    }
}

/// Bits that order as the numbers do, with both zeros equal.
#[inline]
pub(crate) fn ascending(depth: f32) -> u32 {
    let bits = (depth + 0.0).to_bits();
    if bits >> 31 == 0 { bits | 1 << 31 } else { !bits }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn depths_of_any_sign_and_size_sort_as_numbers() {
        let mut random = fastrand::Rng::with_seed(4);
        let depths: Vec<f32> = (0..2000).map(|_| (random.f32() - 0.5).powi(9)).collect();
        let mut keys: Vec<u64> = (0..)
            .zip(&depths)
            .map(|(index, &depth)| u64::from(ascending(depth)) << 32 | index)
            .collect();
        sort_by_high_half(&mut keys, &mut Vec::new());
        let mut expected: Vec<usize> = (0..depths.len()).collect();
        expected.sort_by(|&a, &b| depths[a].partial_cmp(&depths[b]).unwrap());
        assert!(keys.iter().map(|&key| key as u32 as usize).eq(expected));
    }
}

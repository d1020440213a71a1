//! Sorts `u64`s that pack a 32-bit key in the high half and an index in the low half.

const DIGIT_BITS: usize = 11;
/// Below this length, a comparison sort is faster than clearing the radix histograms.
const MIN_RADIX_LENGTH: usize = 512;

/// A stable radix sort by key, in linear time. The low halves must be in ascending order.
pub(crate) fn sort_by_high_half(keys: &mut Vec<u64>, spare: &mut Vec<u64>) {
    if keys.len() < MIN_RADIX_LENGTH {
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

/// Maps a float to bits that sort in the same order, with −0 equal to +0.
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

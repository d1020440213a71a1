//! The sprites that a batch has yet to draw, and their order.

use super::SpriteSortMode;
use super::quad::Quad;
use crate::error::Result;
use crate::graphics::{GraphicsDevice, Texture2D};

#[derive(Default)]
pub(super) struct Queue {
    pub quads: Vec<Quad>,
    /// For each quad, its texture's place in `textures`.
    pub texture_of: Vec<u32>,
    /// Each texture once. Holding them here lets their owners drop them at any time.
    pub textures: Vec<Texture2D>,
    /// By a texture's number, its place in `textures`. An entry may be left from another texture.
    places: Vec<u32>,
    /// Whether any sprite has a source rectangle.
    pub has_sources: bool,
    /// A sort key in the high half and a quad's index in the low one.
    keys: Vec<u64>,
    spare_keys: Vec<u64>,
    spare: (Vec<Quad>, Vec<u32>),
}

impl Queue {
    #[inline]
    pub fn push(&mut self, device: &GraphicsDevice, texture: &Texture2D, quad: Quad) -> Result<()> {
        let mut index = self.places.get(texture.0.number()).copied().unwrap_or(u32::MAX);
        if self.textures.get(index as usize) != Some(texture) {
            index = self.add_texture(device, texture)?;
        }
        self.quads.push(quad);
        self.texture_of.push(index);
        Ok(())
    }

    fn add_texture(&mut self, device: &GraphicsDevice, texture: &Texture2D) -> Result<u32> {
        texture.0.usable_id(device, "sampled")?;
        let (number, place) = (texture.0.number(), self.textures.len() as u32);
        self.places.resize(self.places.len().max(number + 1), 0);
        self.places[number] = place;
        self.textures.push(texture.clone());
        Ok(place)
    }

    pub fn sort(&mut self, mode: SpriteSortMode) {
        let key = |(quad, &texture): (&Quad, &u32)| match mode {
            SpriteSortMode::BackToFront => !ascending(quad[0].position.z),
            SpriteSortMode::FrontToBack => ascending(quad[0].position.z),
            _ => texture,
        };
        if matches!(mode, SpriteSortMode::Deferred | SpriteSortMode::Immediate) {
            return;
        }
        self.keys.clear();
        let keys = self.quads.iter().zip(&self.texture_of).map(key).enumerate();
        self.keys.extend(keys.map(|(index, key)| u64::from(key) << 32 | index as u64));
        if self.keys.is_sorted() {
            return;
        }
        sort_by_high_half(&mut self.keys, &mut self.spare_keys);

        let (quads, texture_of) = &mut self.spare;
        let order = || self.keys.iter().map(|&key| key as u32 as usize);
        quads.clear();
        quads.extend(order().map(|index| self.quads[index]));
        texture_of.clear();
        texture_of.extend(order().map(|index| self.texture_of[index]));
        std::mem::swap(quads, &mut self.quads);
        std::mem::swap(texture_of, &mut self.texture_of);
    }

    pub fn clear(&mut self) {
        self.quads.clear();
        self.texture_of.clear();
        self.textures.clear();
        self.has_sources = false;
    }
}

/// A stable radix sort, so that the time grows no faster than the batch.
fn sort_by_high_half(keys: &mut Vec<u64>, spare: &mut Vec<u64>) {
    spare.resize(keys.len(), 0);
    for shift in [32, 40, 48, 56] {
        let digit = |key: u64| usize::from((key >> shift) as u8);
        let mut places = [0usize; 256];
        keys.iter().for_each(|&key| places[digit(key)] += 1);
        if places.contains(&keys.len()) {
            continue;
        }
        places.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for &key in keys.iter() {
            spare[places[digit(key)]] = key;
            places[digit(key)] += 1;
        }
        std::mem::swap(keys, spare);
    }
}

/// Bits that order as the numbers do, with both zeros equal.
fn ascending(depth: f32) -> u32 {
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

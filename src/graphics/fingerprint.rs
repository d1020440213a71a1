//! Dirty checking for effects: detects in one pass whether the fields behind a group of uniforms have changed, so
//! that an unchanged effect recomputes nothing.

use std::rc::Rc;

use glam::{Mat4, Vec2, Vec3};

use super::{Texture2D, TextureCube};

const MAX_WORDS: usize = 128;

/// Uniforms that are set together.
#[derive(Clone, Copy)]
pub(crate) enum UniformGroup {
    Camera,
    Lights,
    Material,
}

impl UniformGroup {
    pub(super) const COUNT: usize = 3;
}

/// The fields from which a group's uniforms were last set.
#[derive(Debug)]
pub(super) struct Fingerprint {
    words: [u32; MAX_WORDS],
    /// False until the uniforms have all been set from these words.
    pub is_applied: bool,
}

impl Fingerprint {
    pub const NONE: Self = Self { words: [0; MAX_WORDS], is_applied: false };

    /// Whether the uniforms were set from these fields.
    #[inline(always)]
    pub fn matches(&mut self, fields: &impl Fingerprinted) -> bool {
        self.compare(fields, false) == 0 && self.is_applied
    }

    /// Stores new fields, and marks them as not yet applied.
    pub fn replace(&mut self, fields: &impl Fingerprinted) {
        self.is_applied = false;
        self.compare(fields, true);
    }

    /// Returns the OR of all differing bits, so 0 means equal. With `stores`, it also copies the fields.
    #[inline(always)]
    fn compare(&mut self, fields: &impl Fingerprinted, stores: bool) -> u32 {
        let mut writer =
            FingerprintWriter { words: &mut self.words, length: 0, stores, differences: 0 };
        fields.write_to(&mut writer);
        writer.differences
    }
}

pub(crate) struct FingerprintWriter<'a> {
    words: &'a mut [u32; MAX_WORDS],
    length: usize,
    stores: bool,
    differences: u32,
}

impl FingerprintWriter<'_> {
    #[inline(always)]
    pub fn words<const N: usize>(&mut self, words: &[u32; N]) {
        let held = &mut self.words[self.length..self.length + N];
        self.length += N;
        self.differences |=
            held.iter().zip(words).fold(0, |bits, (held, word)| bits | (held ^ word));
        if self.stores {
            held.copy_from_slice(words);
        }
    }
}

/// A field of an effect. It must write everything that a program, a uniform or a texture depends on.
pub(crate) trait Fingerprinted {
    fn write_to(&self, writer: &mut FingerprintWriter<'_>);
}

macro_rules! plain_fields {
    ($($type:ty = $words:literal),+) => {
        $(impl Fingerprinted for $type {
            #[inline(always)]
            fn write_to(&self, writer: &mut FingerprintWriter<'_>) {
                writer.words::<$words>(bytemuck::cast_ref(self));
            }
        })+
    };
}

plain_fields!(f32 = 1, Vec2 = 2, Vec3 = 3, Mat4 = 16);

impl Fingerprinted for u8 {
    #[inline(always)]
    fn write_to(&self, writer: &mut FingerprintWriter<'_>) {
        writer.words(&[u32::from(*self)]);
    }
}

impl Fingerprinted for bool {
    #[inline(always)]
    fn write_to(&self, writer: &mut FingerprintWriter<'_>) {
        u8::from(*self).write_to(writer);
    }
}

impl Fingerprinted for Option<f32> {
    #[inline(always)]
    fn write_to(&self, writer: &mut FingerprintWriter<'_>) {
        self.is_some().write_to(writer);
        self.unwrap_or_default().write_to(writer);
    }
}

macro_rules! texture_fields {
    ($($type:ty),+) => {
        $(/// A texture's address is reused only after its release, which ends a pass.
        impl Fingerprinted for Option<$type> {
            #[inline(always)]
            fn write_to(&self, writer: &mut FingerprintWriter<'_>) {
                let address = self.as_ref().map_or(0, |texture| Rc::as_ptr(&texture.0).addr());
                writer.words::<2>(&bytemuck::cast(address as u64));
            }
        })+
    };
}

texture_fields!(Texture2D, TextureCube);

//! Tells in one pass whether the fields behind some of a program's uniforms have changed, so that
//! an unchanged effect works none of them out again.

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

    /// Whether the uniforms stand for these fields.
    #[inline(always)]
    pub fn matches(&mut self, fields: &impl Fingerprinted) -> bool {
        self.compare(fields, false) == 0 && self.is_applied
    }

    /// Takes fields that have yet to be applied.
    pub fn replace(&mut self, fields: &impl Fingerprinted) {
        self.is_applied = false;
        self.compare(fields, true);
    }

    /// Returns the bits that differ.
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

/// A field of an effect. It writes all of itself that a program, a uniform or a texture
/// is chosen by.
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
        $(/// A texture's address serves again only after its release, which ends a pass.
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

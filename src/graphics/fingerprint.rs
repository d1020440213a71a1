//! Tells in one pass whether the fields behind some of a program's uniforms have changed, so that
//! an unchanged effect works none of them out again.

use std::rc::Rc;

use glam::{Mat4, Vec2, Vec3};

use super::{Texture2D, TextureCube};

const MAX_WORDS: usize = 128;

/// Uniforms that are set together.
#[derive(Clone, Copy)]
pub(crate) enum Group {
    Camera,
    Lights,
    Material,
}

impl Group {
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
    pub fn matches(&mut self, fields: &impl Field) -> bool {
        self.pass_over(fields, false) == 0 && self.is_applied
    }

    /// Takes fields that have yet to be applied.
    pub fn replace(&mut self, fields: &impl Field) {
        self.is_applied = false;
        self.pass_over(fields, true);
    }

    /// Returns the bits that differ.
    #[inline(always)]
    fn pass_over(&mut self, fields: &impl Field, stores: bool) -> u32 {
        let mut notes = Notes { words: &mut self.words, length: 0, stores, differences: 0 };
        fields.note(&mut notes);
        notes.differences
    }
}

pub(crate) struct Notes<'a> {
    words: &'a mut [u32; MAX_WORDS],
    length: usize,
    stores: bool,
    differences: u32,
}

impl Notes<'_> {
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

/// A field of an effect. It notes all of itself that a program, a uniform or a texture
/// is chosen by.
pub(crate) trait Field {
    fn note(&self, notes: &mut Notes<'_>);
}

macro_rules! plain_fields {
    ($($type:ty = $words:literal),+) => {
        $(impl Field for $type {
            #[inline(always)]
            fn note(&self, notes: &mut Notes<'_>) {
                notes.words::<$words>(bytemuck::cast_ref(self));
            }
        })+
    };
}

plain_fields!(f32 = 1, Vec2 = 2, Vec3 = 3, Mat4 = 16);

impl Field for u8 {
    #[inline(always)]
    fn note(&self, notes: &mut Notes<'_>) {
        notes.words(&[u32::from(*self)]);
    }
}

impl Field for bool {
    #[inline(always)]
    fn note(&self, notes: &mut Notes<'_>) {
        u8::from(*self).note(notes);
    }
}

impl Field for Option<f32> {
    #[inline(always)]
    fn note(&self, notes: &mut Notes<'_>) {
        self.is_some().note(notes);
        self.unwrap_or_default().note(notes);
    }
}

macro_rules! texture_fields {
    ($($type:ty),+) => {
        $(/// A texture's address serves again only after its release, which ends a pass.
        impl Field for Option<$type> {
            #[inline(always)]
            fn note(&self, notes: &mut Notes<'_>) {
                let address = self.as_ref().map_or(0, |texture| Rc::as_ptr(&texture.0).addr());
                notes.words::<2>(&bytemuck::cast(address as u64));
            }
        })+
    };
}

texture_fields!(Texture2D, TextureCube);

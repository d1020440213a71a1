//! Selects the shader variant and binds the uniforms and textures for one draw call of sprites.

use std::rc::Rc;

use glam::{Mat4, Vec2};

use crate::effects::stock::{Define, Name, Shader, Variant};
use crate::effects::{ShaderEffect, SpriteInputs};
use crate::error::Result;
use crate::graphics::{Apply, GraphicsDevice, Inputs, Parameters, PixelCenter, Program, Texture2D};

/// The number of texture units that OpenGL guarantees a fragment shader.
pub(super) const MAX_SLOTS: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Shading<'a> {
    pub custom: Option<&'a ShaderEffect>,
    pub matrix: Mat4,
    pub textures: &'a [Texture2D],
    /// For each slot, the index of its texture in `textures`.
    pub slots: &'a [u32],
    /// Whether sampling is clamped to each sprite's source rectangle.
    pub clamps: bool,
    /// Whether a quad may be a rounded box.
    pub has_boxes: bool,
    /// Whether a quad may be a seamless tile.
    pub has_tiles: bool,
    pub indexes_slots: bool,
    /// Whether an instance is four sprites.
    pub in_fours: bool,
}

impl Apply for Shading<'_> {
    #[inline(always)]
    fn program(&self, device: &mut GraphicsDevice, _: Inputs) -> Result<Rc<Program>> {
        if let Some(effect) = self.custom {
            return Ok(effect.linked_program());
        }
        Variant::of(Shader::Sprite)
            .with(Define::SLOTS2, self.slots.len() > 1)
            .with(Define::SLOTS4, self.slots.len() > 2)
            .with(Define::SLOTS8, self.slots.len() > 4)
            .with(Define::SLOTS16, self.slots.len() > 8)
            .with(Define::INDEXED, self.slots.len() > 1 && self.indexes_slots)
            .with(Define::FOURS, self.in_fours)
            .with(Define::BOXES, self.has_boxes)
            .with(Define::MASK, self.has_tiles)
            .with(Define::CLAMP, self.clamps)
            .with(Define::TOP_LEFT, device.pixel_center() == PixelCenter::Direct3D9)
            .sampling(Some(&self.textures[self.slots[0] as usize]))
            .program(device)
    }

    fn apply(&self, parameters: &mut Parameters<'_>) -> Result<()> {
        // The shader may have more slots than the draw has textures.
        let count = self.slots.len().next_power_of_two();
        let texture =
            |slot: usize| &self.textures[*self.slots.get(slot).unwrap_or(&self.slots[0]) as usize];
        if let Some(effect) = self.custom {
            let sprite = SpriteInputs { matrix: self.matrix, texture: texture(0) };
            return effect.apply_with(parameters, Some(sprite));
        }
        parameters.set(Name::SpriteMatrix, &[self.matrix])?;
        if parameters.reads(Name::PixelGrid) {
            parameters.set(Name::PixelGrid, &[parameters.device().pixel_grid()])?;
        }
        if self.clamps {
            let mut halves = [Vec2::ZERO; MAX_SLOTS];
            (0..count).for_each(|slot| halves[slot] = 0.5 / texture(slot).size().as_vec2());
            parameters.set(Name::HalfTexels, &halves[..count])?;
        }
        let first = usize::from(Name::Slots);
        (0..count).try_for_each(|slot| parameters.sample(first + slot, Some(&texture(slot).0), 0))
    }
}

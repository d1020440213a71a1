//! Draws sorted quads, in as few draws as their textures allow.

use std::rc::Rc;

use bytemuck::Zeroable;
use glam::{DVec4, Vec4};

use super::list::Billboards;
use super::quad::Quad;
use crate::error::Result;
use crate::graphics::{
    Apply, GraphicsDevice, Inputs, Parameters, Program, QuadShape, SamplerState,
};
use crate::scene::fullscreen::FIRST_PROGRAM;
use crate::scene::programs::{Name, link, sources, stages};
use crate::scene::shading::{Pass, Scene};

/// The shader has as many samplers.
const SLOT_COUNT: usize = 8;
/// So many quads are gathered at a time, which stay in the processor's cache until they have been copied.
const CHUNK: usize = 256;

/// The batch's textures that one draw has.
#[derive(Clone, Copy, Default)]
struct Slots {
    textures: [u16; SLOT_COUNT],
    count: usize,
}

impl Slots {
    /// `None` if they are all taken.
    #[inline]
    fn slot_for(&mut self, texture: u16) -> Option<u16> {
        let known = self.textures[..self.count].iter().position(|&own| own == texture);
        let slot = known.unwrap_or(self.count);
        *self.textures.get_mut(slot)? = texture;
        self.count = self.count.max(slot + 1);
        Some(slot as u16)
    }
}

#[derive(Clone, Copy)]
struct Shading<'a> {
    scene: &'a Scene<'a>,
    pass: Pass<'a>,
    billboards: &'a Billboards,
    is_lit: bool,
    slots: Slots,
}

impl Billboards {
    /// Draws under the device's states. With no quads, it only compiles the shader.
    pub fn draw(
        &self,
        device: &mut GraphicsDevice,
        (scene, pass): (&Scene<'_>, Pass<'_>),
        mut quads: &[u32],
    ) -> Result<()> {
        let count = self.textures.len();
        // If all fit, each has the slot of its number, and every draw of the batch can merge.
        let fixed = Slots { textures: std::array::from_fn(|slot| slot as u16), count };
        let slots = if count <= SLOT_COUNT { fixed } else { Slots::default() };
        let mut shading = Shading { scene, pass, billboards: self, is_lit: self.has_lit(), slots };
        shading.program(device, Inputs::default())?;
        let mut chunk = [Quad::zeroed(); CHUNK];
        while !quads.is_empty() {
            let mut length = 0;
            for (place, &number) in chunk.iter_mut().zip(quads) {
                let quad = &self.quads[number as usize];
                let texture = self.materials[usize::from(quad.material)].texture;
                let slot = if count <= SLOT_COUNT {
                    Some(texture)
                } else {
                    shading.slots.slot_for(texture)
                };
                let Some(slot) = slot else { break };
                (*place, length) = (Quad { slot, ..*quad }, length + 1);
            }
            if length > 0 {
                let mut streamed = device.stream_quads(&chunk[..length], QuadShape::One)?;
                streamed.center = device.pixel_center();
                device.draw_quads(&shading, &streamed, 0..length as u32)?;
            }
            if length < CHUNK {
                shading.slots = slots;
            }
            quads = &quads[length..];
        }
        Ok(())
    }
}

impl Apply for Shading<'_> {
    fn program(&self, device: &mut GraphicsDevice, _: Inputs) -> Result<Rc<Program>> {
        let defines = [
            ("CNA_LIT", self.is_lit),
            ("CNA_SHADOWS", self.is_lit && self.scene.atlas.is_some()),
            ("CNA_SLOTS", self.billboards.textures.len() > 1),
        ];
        let bits = defines.iter().fold(0, |bits, define| bits << 1 | u32::from(define.1));
        device.stock_program((FIRST_PROGRAM + 1, bits), |device| {
            let on = defines.iter().filter(|define| define.1);
            let sources = [
                sources!("color", "view", "billboard_vertex"),
                sources!("color", "view", "billboard_vertex", "lights", "billboard_fragment"),
            ];
            link(
                device,
                stages(sources, &on.map(|define| define.0.to_owned()).collect::<Vec<_>>())?,
            )
        })
    }

    fn apply(&self, parameters: &mut Parameters<'_>) -> Result<()> {
        let Self { scene, pass, billboards, slots, .. } = *self;
        scene.apply(pass, parameters)?;
        let axis = |axis: DVec4| -> Vec4 { axis.normalize().as_vec4() };
        let to_world = scene.camera.to_world;
        let right = axis(to_world.x_axis).with_w(billboards.materials_start as f32);
        parameters.set(Name::Values, &[right, axis(to_world.y_axis)])?;
        let white = parameters.device().white_texture().clone();
        for slot in 0..SLOT_COUNT {
            let own = slots.textures[..slots.count].get(slot);
            let (texture, sampler) = match own.map(|&own| &billboards.textures[usize::from(own)]) {
                Some((Some(texture), sampler)) => (texture, sampler),
                _ => (&white, &SamplerState::POINT_CLAMP),
            };
            parameters.sample_with(Name::Map as usize + slot, &texture.0, sampler)?;
        }
        Ok(())
    }
}

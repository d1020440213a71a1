//! Draws sorted quads in as few draw calls as their textures allow.

use std::rc::Rc;

use glam::{DVec4, Vec4};

use super::list::Billboards;
use super::quad::QuadInstance;
use crate::error::Result;
use crate::graphics::{
    Apply, GraphicsDevice, Inputs, Parameters, Program, QuadShape, SamplerState,
};
use crate::scene::fullscreen::FIRST_PROGRAM;
use crate::scene::programs::{Name, link, sources, stages};
use crate::scene::shading::{Pass, Scene};

/// The number of samplers in the shader.
const SLOT_COUNT: usize = 8;
/// With more textures than slots, quads are assigned their slots in chunks of this many.
const CHUNK: usize = 256;

/// The batch's textures that are bound for one draw call.
#[derive(Clone, Copy, Default)]
struct Slots {
    textures: [u16; SLOT_COUNT],
    count: usize,
}

impl Slots {
    /// Finds or assigns a texture's slot. Returns `None` if all slots are taken.
    #[inline]
    fn slot_for(&mut self, texture: u16) -> Option<u32> {
        let known = self.textures[..self.count].iter().position(|&own| own == texture);
        let slot = known.unwrap_or(self.count);
        *self.textures.get_mut(slot)? = texture;
        self.count = self.count.max(slot + 1);
        Some(slot as u32)
    }
}

#[derive(Clone, Copy)]
struct Shading<'a> {
    scene: &'a Scene<'a>,
    pass: Pass<'a>,
    billboards: &'a Billboards,
    program: &'a Rc<Program>,
    slots: Slots,
}

impl Billboards {
    /// Returns the program that all the batch's quads share, compiling it on first use.
    pub fn program(&self, device: &mut GraphicsDevice, scene: &Scene<'_>) -> Result<Rc<Program>> {
        let is_lit = self.has_lit();
        let defines = [
            ("CNA_LIT", is_lit),
            ("CNA_SHADOWS", is_lit && scene.atlas.is_some()),
            ("CNA_SLOTS", self.textures.len() > 1),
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

    /// Draws quads with the device's current render states.
    pub fn draw(
        &self,
        device: &mut GraphicsDevice,
        (scene, pass, program): (&Scene<'_>, Pass<'_>, &Rc<Program>),
        quads: &[u32],
    ) -> Result<()> {
        // If all the textures fit, each texture's slot is its index.
        let count = self.textures.len().min(SLOT_COUNT);
        let slots = Slots { textures: std::array::from_fn(|slot| slot as u16), count };
        let mut shading = Shading { scene, pass, billboards: self, program, slots };
        if self.textures.len() <= SLOT_COUNT {
            return shading.draw(device, bytemuck::cast_slice(quads));
        }
        let (mut run, mut length) = ([QuadInstance(0); CHUNK], 0);
        shading.slots = Slots::default();
        for &quad in quads {
            let texture = self.material_of(quad).texture;
            let slot = shading.slots.slot_for(texture);
            if slot.is_none() || length == CHUNK {
                shading.draw(device, &run[..std::mem::take(&mut length)])?;
            }
            let slot = slot.unwrap_or_else(|| {
                shading.slots = Slots { textures: [texture; SLOT_COUNT], count: 1 };
                0
            });
            (run[length], length) = (QuadInstance(quad | (slot + 1) << 24), length + 1);
        }
        shading.draw(device, &run[..length])
    }
}

impl Shading<'_> {
    fn draw(&self, device: &mut GraphicsDevice, quads: &[QuadInstance]) -> Result<()> {
        if quads.is_empty() {
            return Ok(());
        }
        let mut streamed = device.stream_quads(quads, QuadShape::One)?;
        streamed.center = device.pixel_center();
        device.draw_quads(self, &streamed, 0..quads.len() as u32)
    }
}

impl Apply for Shading<'_> {
    fn program(&self, _: &mut GraphicsDevice, _: Inputs) -> Result<Rc<Program>> {
        Ok(self.program.clone())
    }

    fn apply(&self, parameters: &mut Parameters<'_>) -> Result<()> {
        let Self { scene, pass, billboards, slots, .. } = *self;
        scene.apply(pass, parameters)?;
        let axis = |axis: DVec4| -> Vec4 { axis.normalize().as_vec4() };
        let to_world = scene.camera.to_world;
        let right = axis(to_world.x_axis).with_w(billboards.materials_start as f32);
        parameters.set(Name::Values, &[right, axis(to_world.y_axis)])?;
        let table = billboards.table.or(scene.table);
        parameters.sample_with(Name::Source, &table.0, &SamplerState::POINT_CLAMP)?;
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

//! Turns a sorted queue into as few draws as it can, keeping its order.

use std::mem::offset_of;
use std::ops::Range;
use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3};

use super::SpriteOptions;
use super::queue::Queue;
use crate::effects::stock::{Define, Name, Shader, Variant};
use crate::effects::{ShaderEffect, SpriteInputs};
use crate::error::Result;
use crate::graphics::{
    Apply, GraphicsDevice, IndexBuffer, Parameters, PixelCenter, PrimitiveType, Primitives,
    Program, Texture2D, TextureAddressMode, Vertex, VertexDeclaration, VertexElement,
    VertexElementFormat as Format, VertexElementUsage as Usage, VertexPositionColorTexture,
    VertexSource,
};

const MAX_SLOTS: usize = 8;
const MAX_QUADS_PER_DRAW: usize = 1 << 15;

/// The vertex of a draw that has several textures, or that clamps to source rectangles.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct WideVertex {
    plain: VertexPositionColorTexture,
    slot: f32,
    bounds: [Vec2; 2],
}

impl Vertex for WideVertex {
    const DECLARATION: VertexDeclaration = VertexDeclaration::new(&[
        VertexElement::new(offset_of!(Self, plain.position), Format::Vector3, Usage::Position),
        VertexElement::new(offset_of!(Self, plain.color), Format::Color, Usage::Color(0)),
        VertexElement::new(
            offset_of!(Self, plain.texture_coordinate),
            Format::Vector2,
            Usage::TextureCoordinate(0),
        ),
        VertexElement::new(offset_of!(Self, slot), Format::Single, Usage::TextureCoordinate(1)),
        VertexElement::new(offset_of!(Self, bounds), Format::Vector4, Usage::TextureCoordinate(2)),
    ]);
}

/// One draw: some quads, and their textures' places in the queue's list.
struct Group {
    quads: Range<usize>,
    slots: [u32; MAX_SLOTS],
    slot_count: usize,
}

impl Group {
    /// Takes quads from `start` on, until one would need more than `max_slots` textures.
    fn next(queue: &Queue, start: usize, max_slots: usize) -> Self {
        let limit = queue.quads.len().min(start + MAX_QUADS_PER_DRAW);
        let mut group = Self { quads: start..start, slots: [0; MAX_SLOTS], slot_count: 0 };
        for run in queue.texture_of[start..limit].chunk_by(u32::eq) {
            if !group.slots().contains(&run[0]) {
                if group.slot_count == max_slots {
                    break;
                }
                group.slots[group.slot_count] = run[0];
                group.slot_count += 1;
            }
            group.quads.end += run.len();
        }
        group
    }

    fn slots(&self) -> &[u32] {
        &self.slots[..self.slot_count]
    }
}

/// The effect of one draw.
struct Shading<'a> {
    custom: Option<&'a ShaderEffect>,
    matrix: Mat4,
    textures: &'a [Texture2D],
    slots: &'a [u32],
    clamps: bool,
}

impl Apply for Shading<'_> {
    fn program(&self, device: &mut GraphicsDevice) -> Result<Rc<Program>> {
        if let Some(effect) = self.custom {
            return Ok(effect.linked_program());
        }
        // GLSL lets only a value that is the same across a draw index samplers. llvmpipe shades one
        // triangle at a time, so there a flat one works, and a branch would sample every slot.
        let indexed = self.slots.len() > 1 && device.adapter_name().starts_with("llvmpipe");
        Variant::of(Shader::Sprite)
            .with(Define::SLOTS2, self.slots.len() > 1)
            .with(Define::SLOTS4, self.slots.len() > 2)
            .with(Define::SLOTS8, self.slots.len() > 4)
            .with(Define::INDEXED, indexed)
            .with(Define::CLAMP, self.clamps)
            .with(Define::TOP_LEFT, device.pixel_center() == PixelCenter::Direct3D9)
            .program(device)
    }

    fn apply(&self, parameters: &mut Parameters<'_>) -> Result<()> {
        use Name::{Slot0, Slot1, Slot2, Slot3, Slot4, Slot5, Slot6, Slot7};
        // The shader may have more slots than the draw has textures.
        let texture = |slot: usize| &self.textures[self.slots[slot % self.slots.len()] as usize];
        if let Some(effect) = self.custom {
            return effect.apply_with(
                parameters,
                Some(SpriteInputs { matrix: self.matrix, texture: texture(0) }),
            );
        }
        parameters.set(Name::SpriteMatrix, &[self.matrix])?;
        if parameters.reads(Name::PixelGrid) {
            parameters.set(Name::PixelGrid, &[parameters.device().pixel_grid()])?;
        }
        let names = [Slot0, Slot1, Slot2, Slot3, Slot4, Slot5, Slot6, Slot7];
        for (slot, name) in names.into_iter().enumerate().take(self.slots.len().next_power_of_two())
        {
            parameters.sample(name, Some(&texture(slot).0), 0)?;
        }
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct Submitter {
    /// Two triangles for each quad. It only grows.
    indices: Option<IndexBuffer<u32>>,
    wide: Vec<[WideVertex; 4]>,
}

impl Submitter {
    pub fn submit(
        &mut self,
        device: &mut GraphicsDevice,
        queue: &mut Queue,
        options: &SpriteOptions,
    ) -> Result<()> {
        let (custom, transform, sampler) = (options.effect(), options.transform, options.sampler);
        let scale = 2.0 / device.viewport().bounds().size().as_vec2();
        let to_clip = Mat4::from_translation(Vec3::new(-1.0, 1.0, 0.0))
            * Mat4::from_scale(Vec3::new(scale.x, -scale.y, 1.0));
        if custom.is_some_and(ShaderEffect::wants_pixel_positions) {
            for vertex in queue.quads.as_flattened_mut() {
                vertex.position = (transform * vertex.position.extend(1.0)).truncate();
            }
        }
        let own_vertices = custom.is_some_and(ShaderEffect::has_own_vertex_shader);
        let center = if own_vertices { device.pixel_center() } else { PixelCenter::OpenGl };
        let repeats = [sampler.address_u, sampler.address_v] != [TextureAddressMode::Clamp; 2];
        let clamps = custom.is_none()
            && sampler.filter.magnifies_by_point()
            && (queue.has_sources || repeats);

        let max_slots = if custom.is_some() { 1 } else { MAX_SLOTS };

        let indices = self.indices(device, queue.quads.len().min(MAX_QUADS_PER_DRAW))?;
        let mut start = 0;
        while start < queue.quads.len() {
            let group = Group::next(queue, start, max_slots);
            let vertices: VertexSource<'_> = if clamps || group.slot_count > 1 {
                self.widen(queue, &group).into()
            } else {
                queue.quads[group.quads.clone()].as_flattened().into()
            };
            let primitives = Primitives::new(PrimitiveType::TriangleList, vertices)
                .with_indices(&indices)
                .with_range(0..6 * group.quads.len() as u32);
            let (matrix, textures) = (to_clip * transform, &queue.textures[..]);
            device.draw(
                &Shading { custom, matrix, textures, slots: group.slots(), clamps },
                &primitives,
                center,
            )?;
            start = group.quads.end;
        }
        Ok(())
    }

    fn widen(&mut self, queue: &Queue, group: &Group) -> &[WideVertex] {
        let half_texels =
            group.slots.map(|index| 0.5 / queue.textures[index as usize].size().as_vec2());
        let quads =
            queue.quads[group.quads.clone()].iter().zip(&queue.texture_of[group.quads.clone()]);
        self.wide.clear();
        self.wide.extend(quads.map(|(quad, texture)| {
            let slot = group.slots.iter().position(|index| index == texture).unwrap_or_default();
            let (first, last) = (quad[0].texture_coordinate, quad[3].texture_coordinate);
            let bounds = [first.min(last) + half_texels[slot], first.max(last) - half_texels[slot]];
            quad.map(|plain| WideVertex { plain, slot: slot as f32, bounds })
        }));
        self.wide.as_flattened()
    }

    fn indices(&mut self, device: &mut GraphicsDevice, quads: usize) -> Result<IndexBuffer<u32>> {
        if let Some(indices) = self
            .indices
            .as_ref()
            .filter(|i| i.belongs_to(device) && i.index_count() as usize >= 6 * quads)
        {
            return Ok(indices.clone());
        }
        let quads = 0..quads.next_power_of_two().max(2048) as u32;
        let indices: Vec<u32> =
            quads.flat_map(|quad| [0, 1, 2, 3, 2, 1].map(|i| 4 * quad + i)).collect();
        Ok(self.indices.insert(IndexBuffer::new(device, &indices)?).clone())
    }
}

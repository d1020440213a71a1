//! Submits a queue in sorted order, in as few draw calls as possible.

use std::ops::Range;

use bytemuck::Zeroable;
use glam::{Mat4, Vec4, vec4};

use super::quad::{FourQuads, Quad};
use super::queue::Queue;
use super::shading::{MAX_SLOTS, Shading};
use super::triangles::{Run, TriangleLists};
use super::tuning::Tuning;
use super::{SpriteOptions, SpriteSortMode};
use crate::error::Result;
use crate::graphics::{
    Apply, Decoding, GraphicsDevice, IndexBuffer, PrimitiveType, Primitives, QuadShape, Texture2D,
    TextureAddressMode, VertexPositionColorTexture,
};

/// Quads are processed in chunks of this many, which fit the CPU cache. The device merges the draw calls again.
pub(super) const CHUNK: usize = 8192;

/// One draw call: a range of a chunk's quads, and the indices of their textures in the queue's list.
struct SubBatch {
    quads: Range<usize>,
    slots: [u32; MAX_SLOTS],
    slot_count: usize,
}

impl SubBatch {
    fn at(start: usize) -> Self {
        Self { quads: start..start, slots: [0; MAX_SLOTS], slot_count: 0 }
    }

    fn slots(&self) -> &[u32] {
        &self.slots[..self.slot_count]
    }
}

/// The draw calls of a chunk.
#[derive(Default)]
struct SubBatches {
    batches: Vec<SubBatch>,
    /// Maps a texture's index to its slot. An entry may be stale.
    slot_of: Vec<u8>,
}

impl SubBatches {
    /// Starts a new sub-batch wherever one would need more than `max_slots` textures, and assigns each quad its slot.
    fn find(&mut self, quads: &mut [Quad], texture_count: usize, max_slots: usize) -> &[SubBatch] {
        self.batches.clear();
        let mut batch = SubBatch::at(0);
        if texture_count == 1 {
            batch.slot_count = 1;
        } else {
            self.slot_of.resize(self.slot_of.len().max(texture_count), 0);
            for (index, quad) in quads.iter_mut().enumerate() {
                let place = quad.slot as u32;
                let slot = &mut self.slot_of[place as usize];
                if batch.slots().get(usize::from(*slot)) != Some(&place) {
                    if batch.slot_count == max_slots {
                        batch.quads.end = index;
                        self.batches.push(std::mem::replace(&mut batch, SubBatch::at(index)));
                    }
                    (*slot, batch.slots[batch.slot_count]) = (batch.slot_count as u8, place);
                    batch.slot_count += 1;
                }
                quad.slot = f32::from(*slot);
            }
        }
        batch.quads.end = quads.len();
        self.batches.push(batch);
        &self.batches
    }
}

/// Expands each quad to four vertices, for a stock effect or a custom vertex shader.
#[derive(Default)]
struct QuadVertices {
    vertices: Vec<[VertexPositionColorTexture; 4]>,
    /// Two triangles for each quad of a chunk.
    indices: Option<IndexBuffer<u16>>,
}

impl QuadVertices {
    fn draw(
        &mut self,
        device: &mut GraphicsDevice,
        quads: &[Quad],
        shading: &dyn Apply,
        transform: Option<Mat4>,
    ) -> Result<()> {
        self.vertices.clear();
        self.vertices.extend(quads.iter().map(Quad::corners));
        let vertices = self.vertices.as_flattened_mut();
        if let Some(transform) = transform {
            for vertex in vertices.iter_mut() {
                vertex.position = (transform * vertex.position.extend(1.0)).truncate();
            }
        }
        let indices = match &mut self.indices {
            Some(indices) => indices,
            missing => {
                let quad = |quad: u16| [0, 1, 2, 3, 2, 1].map(|corner| 4 * quad + corner);
                let indices: Vec<u16> = (0..CHUNK as u16).flat_map(quad).collect();
                missing.insert(IndexBuffer::new(device, &indices)?)
            }
        };
        let primitives = Primitives::new(PrimitiveType::TriangleList, &*vertices)
            .with_indices(&*indices)
            .with_range(0..6 * quads.len() as u32);
        device.draw(shading, &primitives, device.pixel_center())
    }
}

fn draw_in_fours(device: &mut GraphicsDevice, quads: &[Quad], shading: &Shading<'_>) -> Result<()> {
    let ((whole, rest), mut last) = (quads.as_chunks::<4>(), [FourQuads::zeroed()]);
    last[0].0[..rest.len()].copy_from_slice(rest);
    for fours in [bytemuck::cast_slice(whole), &last[..rest.len().min(1)]] {
        if !fours.is_empty() {
            let streamed = device.stream_quads(fours, QuadShape::Several(4))?;
            device.draw_quads(shading, &streamed, 0..fours.len() as u32)?;
        }
    }
    Ok(())
}

#[derive(Default)]
pub(super) struct Submitter {
    sorted: Vec<Quad>,
    batches: SubBatches,
    corners: QuadVertices,
    triangles: TriangleLists,
    tuning: Option<Tuning>,
    /// Whether the last chunk was full and long enough to be drawn with four quads per instance.
    follows_fours: bool,
}

impl Submitter {
    pub fn submit(
        &mut self,
        device: &mut GraphicsDevice,
        queue: &mut Queue,
        options: &SpriteOptions,
    ) -> Result<()> {
        let (custom, transform, sampler) = (options.effect(), options.transform, &options.sampler);
        let stock = options.stock_effect();
        let scale = 2.0 / device.viewport().bounds().size().as_vec2();
        let to_clip = |column: Vec4| {
            column * vec4(scale.x, -scale.y, 1.0, 1.0) + vec4(-1.0, 1.0, 0.0, 0.0) * column.w
        };
        let Mat4 { x_axis, y_axis, z_axis, w_axis } = transform;
        let matrix =
            Mat4::from_cols(to_clip(x_axis), to_clip(y_axis), to_clip(z_axis), to_clip(w_axis));
        let repeats = [sampler.address_u, sampler.address_v] != [TextureAddressMode::Clamp; 2];
        let clamps = custom.is_none()
            && stock.is_none()
            && sampler.filter.magnifies_by_point()
            && (queue.has_sources || repeats);
        let textures = &queue.textures[..];
        let Tuning { indexes_slots, min_quads_for_fours } =
            *self.tuning.get_or_insert_with(|| Tuning::of(device));
        let shading = Shading {
            custom,
            matrix,
            textures,
            slots: &[],
            clamps,
            has_boxes: queue.has_boxes,
            has_tiles: queue.has_tiles,
            indexes_slots,
            in_fours: false,
        };
        // A draw call decodes either all of its textures from sRGB, or none.
        let is_linear = |texture: &Texture2D| texture.format().samples_linear();
        let is_mixed = device.decoding() != Decoding::None
            && textures.windows(2).any(|pair| is_linear(&pair[0]) != is_linear(&pair[1]));
        let max_slots =
            if options.has_shared_effect() || stock.is_some() || is_mixed { 1 } else { MAX_SLOTS };

        // The fast path, for a short unsorted batch of one texture.
        let (count, vertices) = (queue.quads.len(), &queue.vertices[..]);
        if (textures.len(), max_slots) == (1, MAX_SLOTS)
            && count < min_quads_for_fours.min(CHUNK)
            && !self.follows_fours
            && vertices.is_empty()
            && matches!(options.sort_mode, SpriteSortMode::Deferred | SpriteSortMode::Immediate)
        {
            let quads = device.stream_quads(&queue.quads, QuadShape::One)?;
            return device.draw_quads(&Shading { slots: &[0], ..shading }, &quads, 0..count as u32);
        }

        let mut draw = |chunk: &mut [Quad]| {
            let batches = self.batches.find(chunk, textures.len(), max_slots);
            if !vertices.is_empty() && chunk.iter().any(|quad| quad.triangles().is_some()) {
                self.follows_fours = false;
                return batches.iter().try_for_each(|batch| {
                    let run = Run { quads: &chunk[batch.quads.clone()], vertices };
                    let shading = Shading { slots: batch.slots(), ..shading };
                    self.triangles.draw(device, run, &shading, options)
                });
            }
            #[cfg(feature = "content")]
            if let Some(passes) = &options.compiled {
                return batches.iter().try_for_each(|batch| {
                    let (quads, texture) = (&chunk[batch.quads.clone()], batch.slots[0] as usize);
                    let sprite =
                        crate::effects::SpriteInputs { matrix, texture: &textures[texture] };
                    passes.draw_sprites(device, sprite, |device, pass, has_vertex_shader| {
                        if has_vertex_shader {
                            return self.corners.draw(device, quads, pass, None);
                        }
                        let streamed = device.stream_quads(quads, QuadShape::One)?;
                        device.draw_quads(pass, &streamed, 0..quads.len() as u32)
                    })
                });
            }
            if let Some(mut effect) = stock.cloned() {
                return batches.iter().try_for_each(|batch| {
                    *effect.texture_mut() = Some(textures[batch.slots[0] as usize].clone());
                    self.corners.draw(device, &chunk[batch.quads.clone()], &effect, Some(transform))
                });
            }
            if let Some(custom) = custom.filter(|effect| effect.has_own_vertex_shader()) {
                let transform = custom.wants_pixel_positions().then_some(transform);
                return batches.iter().try_for_each(|batch| {
                    let shading = Shading { slots: batch.slots(), ..shading };
                    self.corners.draw(device, &chunk[batch.quads.clone()], &shading, transform)
                });
            }
            // The tail of a long batch uses the same instance layout as its start, so that the draw calls merge.
            let is_long = chunk.len() >= min_quads_for_fours || self.follows_fours;
            self.follows_fours = chunk.len() == CHUNK && CHUNK >= min_quads_for_fours;
            if let ([batch], None) = (batches, custom)
                && is_long
            {
                return draw_in_fours(
                    device,
                    chunk,
                    &Shading { slots: batch.slots(), in_fours: true, ..shading },
                );
            }
            let quads = device.stream_quads(chunk, QuadShape::One)?;
            batches.iter().try_for_each(|batch| {
                let range = batch.quads.start as u32..batch.quads.end as u32;
                device.draw_quads(&Shading { slots: batch.slots(), ..shading }, &quads, range)
            })
        };
        let Some(mut order) = queue.order.sort() else {
            return queue.quads.chunks_mut(CHUNK).try_for_each(draw);
        };
        (0..queue.quads.len().div_ceil(CHUNK)).try_for_each(|_| {
            self.sorted.clear();
            self.sorted.extend(order.by_ref().take(CHUNK).map(|index| queue.quads[index]));
            draw(&mut self.sorted)
        })
    }
}

//! The model's draws that can merge, and the refills and queries that come between them.
//!
//! Each draw covers whole pixels, with one square of six vertices per pixel.

use cna_llgl::glam::{IVec2, Mat4, Vec2, Vec3, Vec4, vec3};
use cna_llgl::*;

use super::{AREA, Model, SIDE};
use crate::common::*;

/// How many squares the buffers hold.
const SQUARES: usize = 6;

/// A pixel, and its colour.
type Square = (IVec2, Color);

fn vertices(squares: &[Square]) -> Vec<VertexPositionColorTexture> {
    let square = |&(pixel, color): &Square| {
        [0, 1, 2, 3, 2, 1].map(|corner| {
            let Vec2 { x, y } = (pixel.as_vec2() + CORNERS[corner].1) / 2.0 - 1.0;
            VertexPositionColorTexture::new(vec3(x, -y, 0.0), color, Vec2::splat(0.125))
        })
    };
    squares.iter().flat_map(square).collect()
}

fn indices(squares: &[usize]) -> Vec<u16> {
    squares.iter().flat_map(|&square| (0..6).map(move |i| 6 * square as u16 + i)).collect()
}

/// Buffers, and the squares that they should hold.
pub struct Geometry {
    vertices: VertexBuffer<VertexPositionColorTexture>,
    squares: [Square; SQUARES],
    indices: IndexBuffer<u16>,
    picks: [usize; SQUARES],
    /// A white square on the first pixel.
    unit: VertexBuffer<VertexPositionColorTexture>,
}

impl Geometry {
    pub fn new(device: &mut GraphicsDevice) -> Result<Self> {
        let (squares, picks) = ([(IVec2::ZERO, Color::WHITE); SQUARES], [0; SQUARES]);
        Ok(Self {
            vertices: VertexBuffer::new(device, &vertices(&squares))?,
            squares,
            indices: IndexBuffer::new(device, &indices(&picks))?,
            picks,
            unit: VertexBuffer::new(device, &vertices(&squares[..1]))?,
        })
    }
}

impl Model {
    fn square(&mut self) -> Square {
        let index = self.random.i32(0..AREA as i32);
        (IVec2::new(index % SIDE, index / SIDE), self.color())
    }

    /// A random range of a buffer's squares. Most ranges start at 0, as a game's do.
    fn stretch(&mut self) -> std::ops::Range<usize> {
        let start = if self.random.bool() { 0 } else { self.random.usize(..SQUARES) };
        start..self.random.usize(start + 1..=SQUARES)
    }

    fn expect(&mut self, squares: &[Square]) {
        for &(pixel, color) in squares {
            self.paint(|at| (at == pixel).then_some(color));
        }
        self.query.iter_mut().for_each(|(_, pixels)| *pixels += squares.len() as u64);
    }

    pub(super) fn end_query(&mut self, device: &mut GraphicsDevice) -> Result<()> {
        let Some((query, pixels)) = self.query.take() else { return Ok(()) };
        query.end(device)?;
        assert_eq!(query.pixel_count(device)?, pixels);
        Ok(())
    }

    /// A few consecutive calls, with no state change that would prevent merging.
    pub(super) fn draw_step(&mut self, device: &mut GraphicsDevice) -> Result<()> {
        device.set_blend_state(BlendState::OPAQUE)?;
        device.set_depth_stencil_state(DepthStencilState::NONE)?;
        device
            .set_rasterizer_state(RasterizerState::CULL_NONE.with_multi_sample_anti_alias(false))?;
        device.set_sampler_state(0, SamplerState::POINT_CLAMP)?;
        (0..self.random.u8(1..12)).try_for_each(|_| self.call(device))
    }

    fn call(&mut self, device: &mut GraphicsDevice) -> Result<()> {
        let (effect, list) = (vertex_colors(), PrimitiveType::TriangleList);
        let stretch = self.stretch();
        let range = 6 * stretch.start as u32..6 * stretch.end as u32;
        let fresh: Vec<Square> = stretch.clone().map(|_| self.square()).collect();
        let geometry = &mut self.geometry;
        match self.random.u8(..32) {
            0..3 => {
                device.draw_primitives(&effect, Primitives::new(list, &vertices(&fresh)))?;
                self.expect(&fresh);
            }
            3..6 => {
                let (all, pick) = (vertices(&fresh), self.random.usize(..fresh.len()));
                let (base, picked) = (self.random.usize(..=pick), [fresh[pick]]);
                let indices = indices(&[pick - base]);
                let primitives = Primitives::new(list, &all).with_indices(&indices);
                device.draw_primitives(&effect, primitives.with_base_vertex(6 * base as i32))?;
                self.expect(&picked);
            }
            6..11 => {
                geometry.vertices.set_data(device, range.start, &vertices(&fresh))?;
                geometry.squares[stretch].copy_from_slice(&fresh);
            }
            11..14 => {
                geometry.picks[stretch.clone()].fill_with(|| self.random.usize(..SQUARES));
                geometry.indices.set_data(
                    device,
                    range.start,
                    &indices(&geometry.picks[stretch]),
                )?;
            }
            14..19 => {
                let primitives = Primitives::new(list, &geometry.vertices).with_range(range);
                device.draw_primitives(&effect, primitives)?;
                let squares = geometry.squares;
                self.expect(&squares[stretch]);
            }
            19..24 => {
                // An offset makes the draw invalid, if one of its indices is high enough.
                let (offset, picks) = (self.random.usize(..2), &geometry.picks[stretch]);
                let source = geometry.vertices.with_offset(6 * offset as u32);
                let primitives = Primitives::new(list, source).with_indices(&geometry.indices);
                let outcome = device.draw_primitives(&effect, primitives.with_range(range));
                let squares: Option<Vec<Square>> =
                    picks.iter().map(|pick| geometry.squares.get(pick + offset).copied()).collect();
                assert_eq!(outcome.is_ok(), squares.is_some());
                self.expect(&squares.unwrap_or_default());
            }
            24..28 => self.draw_row(device)?,
            28 if self.random.bool() => {
                assert_eq!(geometry.vertices.data(device)?, vertices(&geometry.squares))
            }
            28 => assert_eq!(geometry.indices.data(device)?, indices(&geometry.picks)),
            29 => *geometry = Geometry::new(device)?,
            _ if self.query.is_some() => self.end_query(device)?,
            // How many samples of a pixel a query counts is up to the driver.
            _ if device.render_targets().is_empty() => {
                let query = OcclusionQuery::new(device)?;
                query.begin(device)?;
                self.query = Some((query, 0));
            }
            _ => {}
        }
        Ok(())
    }

    /// Draws one square repeatedly: in a colour, or with the first texel of a texture that is updated between
    /// draws. Occasionally the square's vertices are rewritten too.
    fn draw_row(&mut self, device: &mut GraphicsDevice) -> Result<()> {
        let plain = self.images.iter().position(|image| image.target.is_none());
        let (image, mut shift) = (plain.filter(|_| self.random.bool()), IVec2::ZERO);
        let mut effect = BasicEffect::default();
        effect.texture = image.map(|index| self.images[index].texture.clone());
        for _ in 0..self.random.u8(1..12) {
            let (pixel, mut color) = self.square();
            if self.random.u8(..10) == 0 {
                shift = self.square().0;
                self.geometry.unit.set_data(device, 0, &vertices(&[(shift, color)]))?;
            }
            if let Some(image) = image.map(|index| &mut self.images[index]) {
                if self.random.u8(..10) == 0 {
                    image.pixels[0] = color;
                    image.texture.set_data(device, &image.pixels)?;
                }
                color = image.pixels[0];
            } else {
                color.a = 255;
                effect.diffuse_color = Vec4::from(color).truncate();
            }
            effect.world = Mat4::from_translation(
                (pixel - shift).as_vec2().extend(0.0) * Vec3::new(0.5, -0.5, 0.0),
            );
            let unit = Primitives::new(PrimitiveType::TriangleList, &self.geometry.unit);
            device.draw_primitives(&effect, unit)?;
            self.expect(&[(pixel, color)]);
        }
        match shift {
            IVec2::ZERO => Ok(()),
            _ => self.geometry.unit.set_data(device, 0, &vertices(&[(IVec2::ZERO, Color::WHITE)])),
        }
    }
}

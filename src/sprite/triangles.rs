//! Draws a run of quads that includes triangles.
//!
//! In the queue, a triangle list is one placeholder quad that refers to a range of vertices, so it is sorted and
//! assigned a texture slot like any sprite. The whole run is then expanded into one triangle list. For the built-in
//! sprite vertex shader, each vertex carries the full instance data. So no effect needs a second program, and a sprite
//! is rasterized identically with or without triangles in its batch.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2};

use super::quad::{PARTS, Quad};
use super::shading::Shading;
use super::view::{Facing, View};
use super::{SpriteOptions, Vertex2D};
use crate::error::{Result, ensure};
use crate::graphics::{
    Apply, GraphicsDevice, PixelCenter, PrimitiveType, Primitives, Vertex, VertexDeclaration,
    VertexElement, VertexElementFormat as Format, VertexElementUsage as Usage,
    VertexPositionColorTexture,
};

/// The maximum number of queued triangles in a batch.
const MAX_TRIANGLES: usize = 1 << 22;
/// Vertices are streamed about this many at a time. The device merges the draw calls again.
const VERTICES_PER_DRAW: usize = 3 << 12;
/// The indices of a quad's two triangles.
pub(super) const QUAD: [usize; 6] = [0, 1, 2, 2, 1, 3];

pub(super) fn check_triangle_count(count: usize) -> Result<()> {
    ensure!(
        count <= MAX_TRIANGLES,
        OutOfRange,
        "{count} triangles are over the limit of {MAX_TRIANGLES} queued in one batch"
    );
    Ok(())
}

/// The per-vertex inputs of `shaders/sprite.glsl`. A triangle's vertex is a zero-sized quad.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SpriteVertex {
    quad: [u32; 12],
    /// 0 or 1 on each axis for a quad's corner, or -1 for a triangle's vertex.
    corner: Vec2,
}

impl Vertex for SpriteVertex {
    const DECLARATION: VertexDeclaration = VertexDeclaration::new(&[
        VertexElement::new(size_of::<Quad>(), Format::Vector2, Usage::Position),
        VertexElement::new(PARTS[0].0, PARTS[0].1, Usage::TextureCoordinate(0)),
        VertexElement::new(PARTS[1].0, PARTS[1].1, Usage::TextureCoordinate(1)),
        VertexElement::new(PARTS[2].0, PARTS[2].1, Usage::TextureCoordinate(2)),
        VertexElement::new(PARTS[3].0, PARTS[3].1, Usage::Color(0)),
    ]);
}

/// Some quads, and the vertices of the triangles among them.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub quads: &'a [Quad],
    pub vertices: &'a [Vertex2D],
}

impl Run<'_> {
    fn expand<V: Copy>(
        self,
        list: &mut Vec<V>,
        facing: Facing,
        corners: impl Fn(&Quad) -> [V; 4],
        vertex: impl Fn(&Quad, Vertex2D) -> V,
        mut draw: impl FnMut(&[V]) -> Result<()>,
    ) -> Result<()> {
        list.clear();
        let mut add = |vertices: &[V]| -> Result<()> {
            if list.len() >= VERTICES_PER_DRAW {
                draw(list)?;
                list.clear();
            }
            list.extend_from_slice(vertices);
            Ok(())
        };
        for quad in self.quads {
            let Some(range) = quad.triangles() else {
                let corners = corners(quad);
                add(&QUAD.map(|corner| corners[corner]))?;
                continue;
            };
            for &[a, b, c] in self.vertices[range].as_chunks::<3>().0 {
                let turn = (b.position - a.position).perp_dot(c.position - a.position);
                let (as_is, reversed) = facing.copies(turn >= 0.0);
                let [a, b, c] = [a, b, c].map(|corner| vertex(quad, corner));
                if as_is {
                    add(&[a, b, c])?;
                }
                if reversed {
                    add(&[b, a, c])?;
                }
            }
        }
        draw(list)
    }
}

#[derive(Default)]
pub(super) struct TriangleLists {
    sprite: Vec<SpriteVertex>,
    plain: Vec<VertexPositionColorTexture>,
}

impl TriangleLists {
    pub fn draw(
        &mut self,
        device: &mut GraphicsDevice,
        run: Run<'_>,
        shading: &Shading<'_>,
        options: &SpriteOptions,
    ) -> Result<()> {
        let texture = &shading.textures[shading.slots[0] as usize];
        #[cfg(feature = "content")]
        if let Some(passes) = &options.compiled {
            let sprite = crate::effects::SpriteInputs { matrix: shading.matrix, texture };
            return passes.draw_sprites(device, sprite, |device, pass, has_vertex_shader| {
                match has_vertex_shader {
                    true => self.draw_as_vertices(device, run, options, pass, None),
                    false => self.draw_as_sprites(device, run, options, pass),
                }
            });
        }
        if let Some(mut effect) = options.stock_effect().cloned() {
            *effect.texture_mut() = Some(texture.clone());
            return self.draw_as_vertices(device, run, options, &effect, Some(options.transform));
        }
        match shading.custom.filter(|effect| effect.has_own_vertex_shader()) {
            Some(custom) => {
                let transform = custom.wants_pixel_positions().then_some(options.transform);
                self.draw_as_vertices(device, run, options, shading, transform)
            }
            None => self.draw_as_sprites(device, run, options, shading),
        }
    }

    /// For an effect that uses the built-in sprite vertex shader.
    fn draw_as_sprites(
        &mut self,
        device: &mut GraphicsDevice,
        run: Run<'_>,
        options: &SpriteOptions,
        effect: &dyn Apply,
    ) -> Result<()> {
        let vertex = |quad: Quad, corner: Vec2| SpriteVertex { quad: bytemuck::cast(quad), corner };
        run.expand(
            &mut self.sprite,
            View::new(device, options).facing,
            |&quad| [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|corner| vertex(quad, corner)),
            |quad, point| vertex(quad.at_vertex(point), Vec2::NEG_ONE),
            |list| {
                let triangles = Primitives::new(PrimitiveType::TriangleList, list);
                device.draw(effect, &triangles, PixelCenter::OpenGl)
            },
        )
    }

    /// For a stock effect or a custom vertex shader.
    fn draw_as_vertices(
        &mut self,
        device: &mut GraphicsDevice,
        run: Run<'_>,
        options: &SpriteOptions,
        effect: &dyn Apply,
        transform: Option<Mat4>,
    ) -> Result<()> {
        let place = |mut vertex: VertexPositionColorTexture| {
            if let Some(transform) = transform {
                vertex.position = (transform * vertex.position.extend(1.0)).truncate();
            }
            vertex
        };
        run.expand(
            &mut self.plain,
            View::new(device, options).facing,
            |quad| quad.corners().map(place),
            |quad, Vertex2D { position, texture_coordinate, color }| {
                let position = position.extend(quad.depth);
                place(VertexPositionColorTexture::new(position, color, texture_coordinate))
            },
            |list| {
                let triangles = Primitives::new(PrimitiveType::TriangleList, list);
                device.draw(effect, &triangles, device.pixel_center())
            },
        )
    }
}

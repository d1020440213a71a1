//! User-supplied triangles in a sprite batch.

use glam::Vec2;

use super::SpriteBatch;
use super::triangles::check_triangle_count;
use crate::error::{Result, bail, ensure};
use crate::graphics::{Color, Texture2D};

/// A vertex of a [`Mesh2D`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vertex2D {
    /// The position, in the same coordinates as a sprite's.
    pub position: Vec2,
    /// The UV coordinate, from (0, 0) at the texture's top left to (1, 1) at its bottom right.
    pub texture_coordinate: Vec2,
    /// The vertex colour, which multiplies the texels.
    pub color: Color,
}

impl Vertex2D {
    /// Creates a vertex with a texture coordinate of zero.
    #[inline]
    pub const fn new(position: Vec2, color: Color) -> Self {
        Self { position, texture_coordinate: Vec2::ZERO, color }
    }

    /// Replaces [`texture_coordinate`](Self::texture_coordinate).
    #[inline]
    #[must_use]
    pub const fn with_texture_coordinate(mut self, texture_coordinate: Vec2) -> Self {
        self.texture_coordinate = texture_coordinate;
        self
    }
}

/// A triangle list for [`SpriteBatch::draw_mesh`]. It only borrows its data, so create one for each call.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Mesh2D<'a> {
    vertices: &'a [Vertex2D],
    indices: Option<&'a [u32]>,
    texture: Option<&'a Texture2D>,
    depth: f32,
}

impl<'a> Mesh2D<'a> {
    /// Creates an untextured mesh at depth 0, with three vertices for each triangle.
    pub const fn new(vertices: &'a [Vertex2D]) -> Self {
        Self { vertices, indices: None, texture: None, depth: 0.0 }
    }

    /// Makes the mesh indexed, with three indices for each triangle.
    pub const fn with_indices(mut self, indices: &'a [u32]) -> Self {
        self.indices = Some(indices);
        self
    }

    /// Sets the texture, which is sampled with the batch's sampler.
    pub const fn with_texture(mut self, texture: &'a Texture2D) -> Self {
        self.texture = Some(texture);
        self
    }

    /// Sets the layer depth, as [`Sprite::with_depth`](super::Sprite::with_depth) does. The mesh is sorted as a whole.
    pub const fn with_depth(mut self, depth: f32) -> Self {
        self.depth = depth;
        self
    }
}

impl SpriteBatch<'_> {
    /// Adds triangles, which are sorted with the sprites and share their draw calls.
    ///
    /// They are visible in either winding order, and their edges are not antialiased.
    ///
    /// ```
    /// use cna_llgl::glam::vec2;
    /// use cna_llgl::*;
    ///
    /// let mut device = GraphicsDevice::hidden(DeviceOptions::new(2, 1))?;
    /// let corners = [vec2(0.0, 0.0), vec2(1.0, 0.0), vec2(0.0, 4.0)];
    /// let mut batch = SpriteBatch::begin(&mut device, SpriteOptions::new())?;
    /// batch.draw_mesh(Mesh2D::new(&corners.map(|corner| Vertex2D::new(corner, Color::RED))))?;
    /// batch.end()?;
    /// assert_eq!(device.back_buffer_data()?, [Color::RED, Color::BLACK]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Any error of [`draw`](Self::draw), and the following. Nothing is added on an error.
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a number is not finite, or the vertex or index count
    ///   is not a multiple of 3.
    /// - [`OutOfRange`](crate::ErrorKind::OutOfRange) if an index is out of bounds, or the batch would have more than
    ///   4,194,304 queued triangles.
    #[doc(alias("draw_triangles", "draw_triangle"))]
    pub fn draw_mesh(&mut self, mesh: Mesh2D<'_>) -> Result<()> {
        let Mesh2D { vertices, indices, texture, depth } = mesh;
        let (items, count) =
            indices.map_or(("vertices", vertices.len()), |it| ("indices", it.len()));
        ensure!(
            count.is_multiple_of(3),
            InvalidArgument,
            "the mesh has {count} {items}, which is not a multiple of 3"
        );
        self.add_triangles(texture, depth, |added| {
            check_triangle_count((added.len() + count) / 3)?;
            for place in 0..count {
                let index = indices.map_or(place, |indices| indices[place] as usize);
                let Some(&vertex) = vertices.get(index) else {
                    bail!(
                        OutOfRange,
                        "index {index} is out of bounds for the mesh's {} vertices",
                        vertices.len()
                    );
                };
                ensure!(
                    vertex.position.is_finite() && vertex.texture_coordinate.is_finite(),
                    InvalidArgument,
                    "vertex {index} must be finite, but has position {} and texture coordinate {}",
                    vertex.position,
                    vertex.texture_coordinate
                );
                added.push(vertex);
            }
            Ok(())
        })
    }
}

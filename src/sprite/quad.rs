//! The 48-byte instance data of a sprite.

use std::mem::offset_of;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{BVec4A, Vec2, Vec4, Vec4Swizzles, vec2};

use super::trigonometry::sin_cos;
use super::{Sprite, Vertex2D};
use crate::graphics::{
    Color, Vertex, VertexDeclaration, VertexElement, VertexElementFormat as Format,
    VertexElementUsage as Usage, VertexPositionColorTexture,
};

/// A rectangle, stored as its diagonal and the slope of its top edge. All four corners of an unrotated rectangle are
/// then exact, so adjacent tiles leave no gap.
///
/// The queue also uses this type for other primitives. A rounded box stores its dimensions in `uv`. A triangle list has
/// a `slope` of NaN, and stores its vertex range in `uv`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Quad {
    /// The positions of the image's top left and bottom right corners.
    diagonal: Vec4,
    /// The texture coordinates of those two corners.
    uv: Vec4,
    slope: f32,
    pub depth: f32,
    /// While queued, the texture's index in the queue's list. In a draw call, the texture's slot.
    pub slot: f32,
    color: Color,
}

/// Scales `uv.x` to mark a box or a tile. No texture coordinate is as large, and the shader divides by it exactly.
const MARK: f32 = (1u128 << 64) as f32;

/// The texture coordinates to swap, indexed by `SpriteEffects`. A branch would be mispredicted among tiles.
const FLIPS: [BVec4A; 4] = [
    BVec4A::FALSE,
    BVec4A::new(true, false, true, false),
    BVec4A::new(false, true, false, true),
    BVec4A::TRUE,
];

pub(super) const PARTS: [(usize, Format); 4] = [
    (offset_of!(Quad, uv), Format::Vector4),
    (offset_of!(Quad, diagonal), Format::Vector4),
    (offset_of!(Quad, slope), Format::Vector3),
    (offset_of!(Quad, color), Format::Color),
];

impl Vertex for Quad {
    const DECLARATION: VertexDeclaration = VertexDeclaration::new(&[
        VertexElement::new(PARTS[0].0, PARTS[0].1, Usage::TextureCoordinate(0)),
        VertexElement::new(PARTS[1].0, PARTS[1].1, Usage::TextureCoordinate(1)),
        VertexElement::new(PARTS[2].0, PARTS[2].1, Usage::TextureCoordinate(2)),
        VertexElement::new(PARTS[3].0, PARTS[3].1, Usage::Color(0)),
    ])
    .with_instance_frequency(1);
}

/// Four quads as one instance, which uses all 16 attribute locations. A zeroed quad is degenerate, and serves as
/// padding.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct FourQuads(pub [Quad; 4]);

impl Vertex for FourQuads {
    const DECLARATION: VertexDeclaration = VertexDeclaration::new(
        &const {
            let mut elements = [VertexElement::new(0, Format::Single, Usage::Position); 16];
            let mut location = 0;
            while location < elements.len() {
                let (offset, format) = PARTS[location % 4];
                let offset = location / 4 * size_of::<Quad>() + offset;
                elements[location] =
                    VertexElement::new(offset, format, Usage::BY_LOCATION[location]);
                location += 1;
            }
            elements
        },
    )
    .with_instance_frequency(1);
}

impl Quad {
    /// `None` if a corner or the depth is not finite.
    #[inline(always)]
    pub fn new(sprite: &Sprite, texture_size: Vec2) -> Option<Self> {
        // Left, top, right and bottom share one register from here on.
        let (texels, uv) = match sprite.source {
            None => (texture_size, Vec4::new(0.0, 0.0, 1.0, 1.0)),
            Some(source) => {
                let (corner, size) = (source.position().as_vec2(), source.size().as_vec2());
                (
                    size,
                    Vec4::from((corner, corner + size)) / Vec4::from((texture_size, texture_size)),
                )
            }
        };
        let uv = Vec4::select(FLIPS[sprite.effects as usize], uv.zwxy(), uv);
        let size = sprite.size.unwrap_or(texels) * sprite.scale;
        let start = -sprite.origin
            * match sprite.size {
                None => sprite.scale,
                Some(_) => Vec2::select(texels.cmpeq(Vec2::ZERO), Vec2::ZERO, size / texels),
            };
        let (mut diagonal, mut slope) = (Vec4::from((start, start + size)), 0.0);
        if sprite.rotation != 0.0 {
            // The cosine of an `f32` is never zero.
            let (sin, cos) = sin_cos(sprite.rotation);
            // Rounding must not give an area to a sprite that has none.
            diagonal = if size.x * size.y == 0.0 { diagonal.xyxy() } else { diagonal };
            diagonal = diagonal * cos + diagonal.yxwz() * Vec4::new(-sin, sin, -sin, sin);
            slope = sin / cos;
        }
        diagonal += Vec4::from((sprite.position, sprite.position));
        let quad =
            Self { diagonal, uv, slope, depth: sprite.depth, slot: 0.0, color: sprite.color };
        (diagonal + sprite.depth).is_finite().then_some(quad)
    }

    /// Creates a placeholder for a range of the queue's vertices.
    pub fn of_triangles(vertices: Range<usize>, depth: f32) -> Self {
        let uv = bytemuck::cast([vertices.start as u32, vertices.end as u32, 0, 0]);
        Self { uv, slope: f32::NAN, depth, ..Self::zeroed() }
    }

    #[inline]
    pub fn triangles(&self) -> Option<Range<usize>> {
        let [start, end, ..]: [u32; 4] = bytemuck::cast(self.uv);
        self.slope.is_nan().then_some(start as usize..end as usize)
    }

    /// Returns a zero-sized quad at a triangle's vertex, with this quad's depth and slot.
    #[inline]
    pub fn at_vertex(
        &self,
        Vertex2D { position, texture_coordinate: uv, color }: Vertex2D,
    ) -> Self {
        Self {
            diagonal: (position, position).into(),
            uv: (uv, uv).into(),
            slope: 0.0,
            color,
            ..*self
        }
    }

    /// Converts the quad to an untextured rounded box. The dimensions are in pixels, and the half size is at least
    /// 0.001.
    #[inline]
    pub fn into_box(
        self,
        half_size: Vec2,
        radius: f32,
        thickness: f32,
        fades_alpha_alone: bool,
    ) -> Self {
        let signs = vec2(MARK, if fades_alpha_alone { -1.0 } else { 1.0 });
        Self { uv: (half_size * signs, radius, thickness).into(), ..self }
    }

    /// Converts the quad to a seamless tile, whose `uv` is in texels.
    #[inline]
    pub fn into_tile(self, texture_size: Vec2) -> Self {
        let texels = self.uv * Vec4::from((texture_size, texture_size));
        Self { uv: texels.with_x(-MARK * (texels.x + 1.0)), ..self }
    }

    /// Returns the same image with the opposite winding order.
    pub fn reversed(self) -> Self {
        let [_, top_right, bottom_left, _] =
            self.corners().map(|corner| corner.position.truncate());
        Self { diagonal: (top_right, bottom_left).into(), uv: self.uv.zyxw(), ..self }
    }

    /// As [`reversed`](Self::reversed) for a rounded box, which is symmetric.
    pub fn reversed_box(self) -> Self {
        Self { uv: self.uv, ..self.reversed() }
    }

    /// The top left, top right, bottom left and bottom right vertices, as `shaders/sprite.glsl` computes them.
    pub fn corners(&self) -> [VertexPositionColorTexture; 4] {
        let Self { diagonal: ends, uv, slope, depth, color, .. } = *self;
        let diagonal = ends.zw() - ends.xy();
        let skew = vec2(diagonal.y - slope * diagonal.x, diagonal.x + slope * diagonal.y);
        let skew = if slope == 0.0 { Vec2::ZERO } else { skew * (slope / (1.0 + slope * slope)) };
        [
            (ends.xy(), uv.xy()),
            (ends.zy() + skew, uv.zy()),
            (ends.xw() - skew, uv.xw()),
            (ends.zw(), uv.zw()),
        ]
        .map(|(position, uv)| VertexPositionColorTexture::new(position.extend(depth), color, uv))
    }
}

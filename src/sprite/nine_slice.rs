//! Nine-slices: panels whose corners keep their size.

use glam::{Affine2, BVec2, UVec2, Vec2, vec2};

use super::triangles::check_triangle_count;
use super::{Sprite, SpriteBatch, SpriteEffects, Vertex2D};
use crate::error::{Result, ensure};
use crate::graphics::{Scratch, Texture2D};

/// How a [`NineSlice`] fills the space between its borders along one axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SliceFill {
    /// The middle is stretched.
    #[default]
    Stretch,
    /// The middle is repeated at its own size, and the last copy is cropped.
    Tile,
    /// The middle is repeated a whole number of times, and scaled slightly to fit.
    TileToFit,
}

/// Divides an image into corners, edges and a centre, for [`SpriteBatch::draw_nine_slice`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
#[doc(alias("NinePatch", "9-slice"))]
pub struct NineSlice {
    /// Left and top, then right and bottom.
    borders: [UVec2; 2],
    fills: [SliceFill; 2],
}

impl NineSlice {
    /// Creates a nine-slice from its border widths in texels. The edges and the centre are stretched.
    pub const fn new(left: u32, top: u32, right: u32, bottom: u32) -> Self {
        let borders = [UVec2::new(left, top), UVec2::new(right, bottom)];
        Self { borders, fills: [SliceFill::Stretch; 2] }
    }

    /// Creates a nine-slice with the same border width on every side, in texels.
    pub const fn uniform(border: u32) -> Self {
        Self::new(border, border, border, border)
    }

    /// Sets how the edges and the centre are filled, horizontally and vertically.
    pub const fn with_fill(mut self, across: SliceFill, down: SliceFill) -> Self {
        self.fills = [across, down];
        self
    }
}

/// A column or row of the panel: its start and end positions, and the texel coordinates there.
#[derive(Clone, Copy)]
struct Span {
    positions: [f32; 2],
    texels: [f32; 2],
}

/// One axis of a panel, in texels from the source's corner.
struct Axis {
    borders: [f32; 2],
    source: f32,
    size: f32,
    fill: SliceFill,
    /// Whether filtering can blend a tile with the texels beside it.
    filters_tiles: bool,
}

impl Axis {
    fn middle_texels(&self) -> f32 {
        self.source - self.borders[0] - self.borders[1]
    }

    fn middle_size(&self) -> f32 {
        (self.size - self.borders[0] - self.borders[1]).max(0.0)
    }

    fn copies(&self) -> f32 {
        match self.fill {
            SliceFill::Stretch => 1.0,
            SliceFill::Tile => (self.middle_size() / self.middle_texels()).ceil(),
            SliceFill::TileToFit => (self.middle_size() / self.middle_texels()).round().max(1.0),
        }
    }

    fn max_spans(&self) -> f32 {
        6.0 + self.copies()
            * if self.fill == SliceFill::Tile && !self.filters_tiles { 1.0 } else { 3.0 }
    }

    fn cut(&self, spans: &mut Vec<Span>) {
        let [near, far] = self.borders;
        // Borders that do not fit shrink together.
        let start = near * (self.size / (near + far)).min(1.0);
        let end = if self.middle_size() > 0.0 { self.size - far } else { start };
        spans.clear();
        add_clamped(spans, [0.0, start], [0.0, near]);
        let copies = self.copies() as usize;
        let is_cut = self.fill == SliceFill::Tile;
        let step = if is_cut { self.middle_texels() } else { (end - start) / copies as f32 };
        let edge = |copy: usize| if copy == copies { end } else { start + copy as f32 * step };
        for positions in (0..copies).map(|copy| [edge(copy), edge(copy + 1)]) {
            let length =
                if is_cut { (positions[1] - positions[0]).min(step) } else { self.middle_texels() };
            if is_cut && !self.filters_tiles {
                // Only a pixel centre on the very edge could round into the border.
                let inset = (length / 2.0).min(1.0 / 256.0);
                spans.push(Span { positions, texels: [near + inset, near + length - inset] });
            } else {
                add_clamped(spans, positions, [near, near + length]);
            }
        }
        add_clamped(spans, [end, self.size], [self.source - far, self.source]);
    }
}

/// Adds a span whose outer half texels are sampled at their centres, as a clamping sampler would at the edge of a
/// texture. Otherwise stretching would bleed the neighbouring slice in.
fn add_clamped(spans: &mut Vec<Span>, [start, end]: [f32; 2], [first, last]: [f32; 2]) {
    if start >= end || first >= last {
        return;
    }
    if last - first <= 1.0 {
        return spans.push(Span { positions: [start, end], texels: [first + 0.5; 2] });
    }
    let half = 0.5 * (end - start) / (last - first);
    spans.extend([
        Span { positions: [start, start + half], texels: [first + 0.5; 2] },
        Span { positions: [start + half, end - half], texels: [first + 0.5, last - 0.5] },
        Span { positions: [end - half, end], texels: [last - 0.5; 2] },
    ]);
}

/// The columns and rows of the last panel, kept to reuse their memory.
#[derive(Default)]
struct SliceGrid([Vec<Span>; 2]);

impl Scratch for SliceGrid {
    fn trim(&mut self) {
        for spans in &mut self.0 {
            spans.clear();
            spans.shrink_to(1 << 14);
        }
    }
}

impl SpriteBatch<'_> {
    /// Adds a nine-slice: a sprite whose corners keep their size when it is stretched.
    ///
    /// Everything else is as for [`draw`](Self::draw). The sprite's scale applies to the borders too.
    ///
    /// ```
    /// use cna_llgl::*;
    ///
    /// let mut device = GraphicsDevice::hidden(DeviceOptions::new(4, 1))?;
    /// let (r, g, b) = (Color::RED, Color::LIME, Color::BLUE);
    /// let bar = Texture2D::new(&mut device, 3, 1, &[r, g, b])?;
    /// let mut batch = SpriteBatch::begin(&mut device, SpriteOptions::new())?;
    /// batch.draw_nine_slice(&bar, NineSlice::new(1, 0, 1, 0), Rectangle::new(0, 0, 4, 1))?;
    /// batch.end()?;
    /// assert_eq!(device.back_buffer_data()?, [r, g, g, b]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Any error of [`draw`](Self::draw), and [`OutOfRange`](crate::ErrorKind::OutOfRange) for a negative size, for
    /// borders that leave no texel between them, or for tiles that exceed the batch's [triangle
    /// limit](Self::draw_mesh).
    pub fn draw_nine_slice(
        &mut self,
        texture: &Texture2D,
        slices: NineSlice,
        sprite: impl Into<Sprite>,
    ) -> Result<()> {
        let sprite: Sprite = sprite.into();
        Self::quad_of(texture, &sprite)?;
        let source = sprite.source.unwrap_or(texture.bounds());
        let (corner, texels) = (source.position().as_vec2(), source.size().as_vec2());
        let [near, far] = slices.borders.map(|border| border.as_vec2());
        ensure!(
            (near + far).cmplt(texels).all(),
            OutOfRange,
            "the borders {near} and {far} leave no centre in a source of {texels} texels"
        );
        let size = sprite.size.unwrap_or(texels);
        ensure!(size.min_element() >= 0.0, OutOfRange, "a size of {size} is negative");

        let is_unscaled = sprite.scale.abs() == Vec2::ONE
            && sprite.rotation == 0.0
            && self.view().is_unscaled(sprite.depth);
        let filters_tiles = !is_unscaled && !self.options().sampler.filter.magnifies_by_point();
        let axes = [0, 1].map(|axis| Axis {
            borders: [near[axis], far[axis]],
            source: texels[axis],
            size: size[axis],
            fill: slices.fills[axis],
            filters_tiles,
        });
        let triangles = (2.0 * axes[0].max_spans() * axes[1].max_spans()) as usize;
        check_triangle_count(triangles)?;

        let flipped = match sprite.effects {
            SpriteEffects::None => BVec2::FALSE,
            SpriteEffects::FlipHorizontally => BVec2::new(true, false),
            SpriteEffects::FlipVertically => BVec2::new(false, true),
            SpriteEffects::FlipBoth => BVec2::TRUE,
        };
        let placement =
            Affine2::from_scale_angle_translation(sprite.scale, sprite.rotation, sprite.position);
        let origin = sprite.origin * size / texels;
        let vertex = |column: &Span, x: usize, row: &Span, y: usize| {
            let position = vec2(column.positions[x], row.positions[y]);
            let position = Vec2::select(flipped, size - position, position) - origin;
            let texel = corner + vec2(column.texels[x], row.texels[y]);
            Vertex2D::new(placement.transform_point2(position), sprite.color)
                .with_texture_coordinate(texel / texture.size().as_vec2())
        };

        let mut grid = self.device_mut().take_scratch::<SliceGrid>();
        let SliceGrid([columns, rows]) = &mut *grid;
        axes[0].cut(columns);
        axes[1].cut(rows);
        let outcome = self.add_triangles(Some(texture), sprite.depth, |added| {
            check_triangle_count(added.len() / 3 + 2 * columns.len() * rows.len())?;
            for row in &*rows {
                for column in &*columns {
                    let [a, b, c, d] =
                        [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| vertex(column, x, row, y));
                    added.extend([a, b, c, c, b, d]);
                }
            }
            Ok(())
        });
        self.device_mut().keep_scratch(grid);
        outcome
    }
}

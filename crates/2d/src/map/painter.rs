//! Converts the visible part of one layer into sprites.

use std::cell::Cell;
use std::f32::consts::{FRAC_PI_2, FRAC_PI_3};

use cna_llgl::anyhow::{Context, Result, ensure};
use cna_llgl::glam::{BVec2, IVec2, Vec2, Vec4, ivec2, vec2};
use cna_llgl::{Color, Rectangle, Sprite, SpriteBatch, Texture2D, TextureFilter};

use super::cells::indices;
use super::data::tileset_of;
use super::layer::{LayerImage, StackedTile};
use super::{Grid, Layer, MapObject, Orientation, StaggerAxis, Tile, Tileset};
use crate::atlas::Frame;
use crate::atlas::frame::effects_of;

const MAX_REPEATS: f32 = 1e6;

/// A tile queued for sorting: its sort key, its cell's top left, and the tile.
type PendingTile = ((i64, i64), Vec2, StackedTile);

thread_local! {
    /// Reused, so that a steady frame allocates nothing.
    static PENDING: Cell<Vec<PendingTile>> = const { Cell::new(Vec::new()) };
    static OBJECTS: Cell<Vec<usize>> = const { Cell::new(Vec::new()) };
}

pub(super) struct Painter<'a, 'b> {
    pub batch: &'a mut SpriteBatch<'b>,
    pub layer: &'a Layer,
    pub tilesets: &'a [Tileset],
    pub images: &'a [Frame],
    pub view: [Vec2; 2],
    /// The translation from the map's pixels to the batch's coordinates.
    pub shift: Vec2,
    /// Premultiplied.
    pub color: Vec4,
    pub depth: f32,
    /// In microseconds.
    pub time: u64,
}

impl Painter<'_, '_> {
    pub fn paint(mut self) -> Result<()> {
        if Color::from(self.color) == Color::TRANSPARENT {
            return Ok(());
        }
        self.paint_tiles()?;
        self.paint_objects()?;
        self.layer.image.map_or(Ok(()), |image| self.paint_image(image))
    }

    /// Rounds a position so that adding whole pixels to it is exact across the view. Adjacent tiles then share exactly
    /// the same edge coordinate, so no crack can open between them.
    fn snapped(&self, position: Vec2) -> Vec2 {
        let reach = self.view[0].abs().max(self.view[1].abs()).max(position.abs()).max_element();
        let step = (((reach + 256.0) as u32).checked_next_power_of_two().unwrap_or(u32::MAX)
            as f32
            * f32::EPSILON)
            .min(1.0);
        (position / step).round() * step
    }

    fn paint_tiles(&mut self) -> Result<()> {
        let layer = self.layer;
        let origin = layer.grid.origin();
        let grid = layer.grid.moved(-origin).moved(self.snapped(origin + self.shift));
        // Filtering spreads a seamless tile by half a texel.
        let fringe = if grid.orientation() == Orientation::Orthogonal { 0.0 } else { 1.0 };
        // A cell may be visible if its top left is inside this area.
        let area = [
            self.view[0] - layer.tile_bounds[1] - fringe,
            self.view[1] - layer.tile_bounds[0] + fringe,
        ];
        let cells = grid.cells_within(area);
        let overhangs = layer.tile_bounds[0].x < 0.0 || layer.tile_bounds[1].x > grid.cell_size().x;
        // Tiled draws the other orientations from the top of the screen down. Drawing row by row gives the same result,
        // unless the tiles of one row lie at different heights and overlap.
        let needs_sorting = match grid.orientation() {
            Orientation::Isometric => overhangs,
            Orientation::Staggered { stagger_axis, .. }
            | Orientation::Hexagonal { stagger_axis, .. } => stagger_axis == StaggerAxis::X,
            _ => false,
        };
        let color = Color::from(self.color);
        let mut pending = PENDING.take();
        layer.tiles.visit_runs(cells, layer.backwards, |start, run| {
            if grid.orientation() == Orientation::Orthogonal && !layer.backwards[0] {
                return self.paint_run(&grid, start, run, color);
            }
            for index in indices(run.len(), layer.backwards[0]) {
                let Some(tile) = run[index] else { continue };
                let corner = grid.cell_corner(start + ivec2(index as i32, 0));
                if corner.cmplt(area[0]).any() || corner.cmpgt(area[1]).any() {
                    continue;
                }
                if needs_sorting {
                    let key = ((corner - grid.origin()) * 2.0).round().as_ivec2();
                    let tile = StackedTile { tile, offset: Vec2::ZERO, opacity: 1.0 };
                    pending.push(((key.y.into(), key.x.into()), corner, tile));
                } else {
                    self.paint_cell(tile, corner, color)?;
                }
            }
            Ok(())
        })?;
        self.gather_stacked(&grid, cells, &mut pending);
        pending.sort_unstable_by_key(|tile| tile.0);
        for (_, corner, StackedTile { tile, offset, opacity }) in pending.drain(..) {
            self.paint_cell(tile, corner + offset, (self.color * opacity).into())?;
        }
        PENDING.set(pending);
        Ok(())
    }

    fn gather_stacked(
        &self,
        grid: &Grid,
        [first, last]: [IVec2; 2],
        pending: &mut Vec<PendingTile>,
    ) {
        let (stacked, mut row) = (&self.layer.stacked, first.y);
        while let Some((&(y, ..), _)) = stacked.range((row, first.x, 0)..).next()
            && y <= last.y
        {
            let tiles = stacked.range((y, first.x, 0)..);
            let tiles = tiles.take_while(|(key, _)| key.0 == y && key.1 <= last.x);
            pending.extend(tiles.map(|(&(y, x, order), &tile)| {
                ((i64::MAX, order.into()), grid.cell_corner(ivec2(x, y)), tile)
            }));
            row = y + 1;
        }
    }

    /// Draws consecutive cells of one row of an orthogonal map.
    fn paint_run(
        &mut self,
        grid: &Grid,
        start: IVec2,
        mut run: &[Option<Tile>],
        color: Color,
    ) -> Result<()> {
        let (width, mut corner) = (grid.cell_size().x, grid.cell_corner(start));
        while let Some(&first) = run.first() {
            let count = match first {
                None => run.iter().take_while(|tile| tile.is_none()).count(),
                Some(tile) => match self.paint_unrotated_run(tile, corner, run, color)? {
                    0 => self.paint_cell(tile, corner, color).map(|()| 1)?,
                    count => count,
                },
            };
            (corner.x, run) = (corner.x + count as f32 * width, &run[count..]);
        }
        Ok(())
    }

    /// The fast path: draws the leading tiles that share the first one's tileset, texture and size and are neither
    /// rotated nor animated, and returns their number. Nearly all tiles of most games go through this loop.
    #[inline(never)]
    fn paint_unrotated_run(
        &mut self,
        first: Tile,
        corner: Vec2,
        run: &[Option<Tile>],
        color: Color,
    ) -> Result<usize> {
        let (cell, depth, batch) = (self.layer.grid.cell_size(), self.depth, &mut *self.batch);
        let Some(Tileset { parts, textures }) = self.tilesets.get(first.tileset()) else {
            return Ok(0);
        };
        let images = &parts.images[..];
        let Some(model) = images.get(first.id() as usize) else { return Ok(0) };
        if model.kind == 0 || parts.fills_cells || self.layer.scale != 1.0 {
            return Ok(0);
        }
        let (texture, kind, size) =
            (&textures[model.page as usize], model.kind, model.source.size());
        let mut position = corner + parts.offset + vec2(0.0, cell.y - size.y as f32);
        let mut count = 0;
        let sprites = run.iter().map_while(|tile| {
            let tile = tile.filter(|tile| tile.is_unrotated_in_tileset_of(first))?;
            let image = images.get(tile.id() as usize).filter(|image| image.kind == kind)?;
            let sprite = Sprite::at(position)
                .with_source(Rectangle::new(image.source.x, image.source.y, size.x, size.y))
                .with_effects(effects_of(flips_of(tile)));
            (position.x, count) = (position.x + cell.x, count + 1);
            Some(sprite.with_color(color).with_depth(depth))
        });
        batch.draw_all(texture, sprites)?;
        Ok(count)
    }

    /// Draws one tile, aligned to the bottom left of its cell.
    fn paint_cell(&mut self, tile: Tile, corner: Vec2, color: Color) -> Result<()> {
        let (cell, scale) = (self.layer.grid.cell_size(), self.layer.scale);
        let tileset = tileset_of(self.tilesets, tile)?;
        let image = tileset.parts.image_at(tileset.image(tile.id())?, self.time);
        if !(tile.is_rotated() || tileset.parts.fills_cells || scale != 1.0 || image.is_blank) {
            let rise = vec2(0.0, cell.y - image.source.height as f32);
            let sprite = Sprite::at(corner + tileset.parts.offset + rise)
                .with_source(image.source)
                .with_effects(effects_of(flips_of(tile)))
                .with_color(color)
                .with_depth(self.depth);
            return self.add(&tileset.textures[image.page as usize], sprite, true);
        }
        let own = image.source.size().as_vec2() * scale;
        let size = if tileset.parts.fills_cells { cell } else { own };
        self.paint_tile(tile, corner + cell.with_x(0.0), vec2(0.0, -size.y), size, None, color)
    }

    /// Only orthogonal cells meet along the edges of their quads, so the others are drawn as seamless sprites.
    #[inline]
    fn add(&mut self, texture: &Texture2D, sprite: Sprite, fits_grid: bool) -> Result<()> {
        match fits_grid && self.layer.grid.orientation() != Orientation::Orthogonal {
            true => Ok(self.batch.draw_seamless(texture, sprite)?),
            false => Ok(self.batch.draw(texture, sprite)?),
        }
    }

    /// Fits a tile into a rectangle whose top left is `start` away from the `pivot` that it rotates about. Only objects
    /// have a `rotation`.
    #[inline(never)]
    fn paint_tile(
        &mut self,
        tile: Tile,
        pivot: Vec2,
        mut start: Vec2,
        mut size: Vec2,
        rotation: Option<f32>,
        color: Color,
    ) -> Result<()> {
        let tileset = tileset_of(self.tilesets, tile)?;
        let image = tileset.parts.image_at(tileset.image(tile.id())?, self.time);
        if image.is_blank {
            return Ok(());
        }
        let texels = image.source.size().as_vec2();
        if tileset.parts.keeps_aspect {
            let fitted = texels * (size / texels).min_element();
            (start, size) = (start + (size - fitted) / 2.0, fitted);
        }
        start += tileset.parts.offset * size / texels;

        // Every orientation is a rotation of a flipped image.
        let (mut flips, mut turn, mut is_slanted) = (flips_of(tile), 0.0, false);
        if matches!(self.layer.grid.orientation(), Orientation::Hexagonal { .. }) {
            let sixths =
                u8::from(tile.has_diagonal_flip()) + 2 * u8::from(tile.has_hexagonal_rotation());
            (turn, is_slanted) = (f32::from(sixths) * FRAC_PI_3, sixths % 3 != 0);
            start += (size - Vec2::from_angle(turn).rotate(size)) / 2.0;
        } else if tile.has_diagonal_flip() {
            (flips, turn) = (BVec2::new(flips.y, !flips.x), FRAC_PI_2);
            start += vec2(size.y, size.y - size.x);
        }
        // A hexagon that is rotated by 60° fits its neighbours only roughly, and pixel art must stay sharp.
        let is_sharp = self.batch.options().sampler().filter() == TextureFilter::Point;
        let fits_grid = rotation.is_none() && !(is_sharp && is_slanted);
        let rotation = rotation.unwrap_or(0.0);
        let sprite = Sprite::at(pivot + Vec2::from_angle(rotation).rotate(start))
            .with_source(image.source)
            .with_size(size)
            .with_rotation(rotation + turn)
            .with_effects(effects_of(flips))
            .with_color(color)
            .with_depth(self.depth);
        self.add(&tileset.textures[image.page as usize], sprite, fits_grid)
    }

    fn paint_objects(&mut self) -> Result<()> {
        let (objects, mut order) = (&self.layer.objects, OBJECTS.take());
        order.extend((0..objects.len()).filter(|&index| self.may_be_visible(&objects[index])));
        if self.layer.sorts_objects {
            let y = |index: usize| objects[index].position.y;
            order.sort_unstable_by(|&a, &b| y(a).total_cmp(&y(b)).then(a.cmp(&b)));
        }
        for object in order.drain(..).map(|index| &objects[index]) {
            let &MapObject { tile: Some(tile), position, size, origin, rotation, .. } = object
            else {
                continue;
            };
            // A negative size mirrors.
            let start = (-origin * size).min((1.0 - origin) * size);
            let tile = tile
                .with_horizontal_flip(tile.has_horizontal_flip() ^ (size.x < 0.0))
                .with_vertical_flip(tile.has_vertical_flip() ^ (size.y < 0.0));
            let color = (self.color * object.opacity).into();
            self.paint_tile(tile, position + self.shift, start, size.abs(), Some(rotation), color)
                .with_context(|| format!("the object {}", object.id))?;
        }
        OBJECTS.set(order);
        Ok(())
    }

    /// Tests an object against the view. An invalid object passes, so that drawing it reports the error.
    fn may_be_visible(&self, object: &MapObject) -> bool {
        let Some(tile) = object.tile.filter(|_| object.is_visible) else { return false };
        let moved = self.tilesets.get(tile.tileset()).and_then(|Tileset { parts, .. }| {
            Some(parts.offset / parts.image(tile.id())?.source.size().as_vec2())
        });
        let Some(moved) = moved else { return true };
        let reach = (object.size.abs() * (1.0 + object.origin.abs() + moved.abs())).element_sum();
        let position = object.position + self.shift;
        !((position + reach).cmplt(self.view[0]) | (position - reach).cmpgt(self.view[1])).any()
    }

    fn paint_image(&mut self, image: LayerImage) -> Result<()> {
        let LayerImage { bitmap, crop: [from, to], scale, repeats } = image;
        let frame = self.images.get(bitmap).context("the layer's image belongs to another map")?;
        let (size, mut corner) = ((to - from) * scale, self.layer.offset + self.shift);
        let repeats = BVec2::from_array(repeats);
        corner =
            Vec2::select(repeats, self.view[0] - (self.view[0] - corner).rem_euclid(size), corner);
        corner = self.snapped(corner);
        let count = Vec2::select(repeats, ((self.view[1] - corner) / size).ceil(), Vec2::ONE);
        ensure!(
            count.element_product() <= MAX_REPEATS,
            "the image would repeat {count} times in view, which is over the limit of {MAX_REPEATS}"
        );
        // A crop may cut through texels, but a sprite's source cannot, so partial texels are drawn as separate sprites.
        let spans = |from: f32, to: f32| {
            let (first, last) = (from.ceil().min(to), to.floor().max(from.ceil().min(to)));
            [(from, first), (first, last), (last, to)].into_iter().filter(|span| span.0 < span.1)
        };
        let count = count.as_ivec2();
        for copy in (0..count.x * count.y).map(|at| ivec2(at % count.x, at / count.x).as_vec2()) {
            for (top, bottom) in spans(from.y, to.y) {
                for (left, right) in spans(from.x, to.x) {
                    let (min, max) = (vec2(left, top), vec2(right, bottom));
                    let (first, texels) =
                        (min.floor().as_ivec2(), (max.ceil() - min.floor()).as_ivec2());
                    let source = Rectangle::new(first.x, first.y, texels.x, texels.y);
                    let sprite = Sprite::at(corner + copy * size + (min - from) * scale)
                        .with_source(source.offset(frame.source.position()))
                        .with_size((max - min) * scale)
                        .with_color(self.color.into())
                        .with_depth(self.depth);
                    self.batch.draw(&frame.texture, sprite)?;
                }
            }
        }
        Ok(())
    }
}

#[inline]
fn flips_of(tile: Tile) -> BVec2 {
    BVec2::new(tile.has_horizontal_flip(), tile.has_vertical_flip())
}

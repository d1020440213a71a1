//! Composites the cels of a frame.

use std::ops::Range;

use cna_llgl::anyhow::{Context, Result, ensure};
use cna_llgl::glam::{IVec2, ivec2};
use cna_llgl::{Color, Rectangle};

use super::Aseprite;
use super::blend::multiply;
use super::parse::{Cel, Tileset};
use crate::bitmap::Bitmap;

/// Bounds the loading time, since linked cels and tilemaps let a small file require any amount of blending.
const MAX_BLENDED_PIXELS: u64 = 1 << 31;

impl Aseprite {
    /// Iterates over the layer and then its enclosing groups, innermost first.
    fn ancestry(&self, layer: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(layer), |&layer| self.layers[layer].group)
    }

    fn tileset_of(&self, layer: usize) -> Option<&Tileset> {
        self.document.tilesets.get(&self.layers[layer].tileset?)
    }

    /// The visible cels, each with its layer and its rectangle on the canvas.
    fn visible_cels(&self, frame: usize) -> impl Iterator<Item = (usize, &Cel, Rectangle)> {
        let size = self.document.size;
        self.document.frames[frame].cels.iter().filter_map(move |(&layer, cel)| {
            let own = &self.layers[layer];
            let shows = self.ancestry(layer).all(|layer| self.layers[layer].is_visible);
            let unit = self.tileset_of(layer).filter(|_| cel.image.tile_masks.is_some());
            let extent = cel.image.size * unit.map_or(IVec2::ONE, |tileset| tileset.tile_size);
            let area = Rectangle::new(cel.position.x, cel.position.y, extent.x, extent.y);
            let area = area.intersection(Rectangle::new(0, 0, size.x, size.y))?;
            (shows && !own.is_reference && !own.is_group).then_some((layer, cel, area))
        })
    }

    fn visible_area(&self, frame: usize) -> Option<Rectangle> {
        self.visible_cels(frame).map(|cel| cel.2).reduce(|all, area| all.union(area))
    }

    pub(super) fn check_work(&self, frames: Range<usize>) -> Result<()> {
        let pixels = |area: Rectangle| area.width as u64 * area.height as u64;
        let groups = self.layers.iter().filter(|layer| layer.is_group).count() as u64;
        let canvases = 1 + groups * u64::from(self.document.composes_groups);
        let work = frames.map(|frame| {
            let cels: u64 = self.visible_cels(frame).map(|cel| pixels(cel.2)).sum();
            cels + canvases * self.visible_area(frame).map_or(0, pixels)
        });
        let work = work.fold(0, u64::saturating_add);
        ensure!(
            work <= MAX_BLENDED_PIXELS,
            "flattening the layers would blend {work} pixels, which is over the limit of {MAX_BLENDED_PIXELS}"
        );
        Ok(())
    }

    /// Composites a frame, and returns the part of the canvas that its cels cover, with that part's top left.
    pub(super) fn flatten(&self, frame: usize) -> Result<(Bitmap, IVec2)> {
        let area = self.visible_area(frame).unwrap_or(Rectangle::new(0, 0, 1, 1));
        Ok((self.flatten_group(frame, None, area)?, area.position()))
    }

    fn flatten_group(&self, frame: usize, group: Option<usize>, area: Rectangle) -> Result<Bitmap> {
        // A layer's own cel, or `None` for a group that is flattened on its own.
        let mut steps: Vec<(usize, Option<(&Cel, Rectangle)>)> = Vec::new();
        for (layer, cel, covered) in self.visible_cels(frame) {
            let child = self.ancestry(layer).find(|&layer| self.layers[layer].group == group);
            match child.filter(|_| self.document.composes_groups) {
                None if group.is_some() => {}
                Some(child) if child != layer => steps.push((child, None)),
                _ => steps.push((layer, Some((cel, covered)))),
            }
        }
        steps.dedup_by_key(|step| step.0);
        // A z-index moves a cel by that many layers, and past the cel that is there.
        steps.sort_by_key(|(layer, cel)| {
            let z_index = cel.map_or(0, |cel| cel.0.z_index);
            (*layer as i32 + z_index, z_index)
        });

        let mut canvas = Bitmap::transparent(area.size());
        for (index, cel) in steps {
            let layer = &self.layers[index];
            let (bitmap, covered, opacity) = match cel {
                None => (self.flatten_group(frame, Some(index), area)?, area, u8::MAX),
                Some((cel, covered)) => {
                    let bitmap = self.cel_bitmap(frame, index, cel, covered);
                    let about = || format!("the layer {:?}", layer.name);
                    (bitmap.with_context(about)?, covered, cel.opacity)
                }
            };
            let opacity = multiply(opacity.into(), layer.opacity.into());
            let corner = covered.position() - area.position();
            for y in 0..covered.height {
                let backdrop = &mut canvas.row_mut(corner.y + y)[corner.x as usize..];
                for (pixel, &source) in backdrop.iter_mut().zip(bitmap.row(y)) {
                    *pixel = layer.blend_mode.blend(*pixel, source, opacity);
                }
            }
        }
        Ok(canvas)
    }

    /// Decodes the part of a cel that lies in `area` of the canvas.
    fn cel_bitmap(&self, frame: usize, layer: usize, cel: &Cel, area: Rectangle) -> Result<Bitmap> {
        let (document, image) = (&*self.document, &*cel.image);
        let (palette, stride) = (&document.frames[frame].palette, document.pixel_bytes);
        let hole = Some(document.transparent_index).filter(|_| !self.layers[layer].is_background);
        let color =
            |bytes: &[u8], index: usize| match *bytes.get(index * stride..)?.get(..stride)? {
                [r, g, b, a] => Some(Color::rgba(r, g, b, a)),
                [grey, a] => Some(Color::rgba(grey, grey, grey, a)),
                [index] if Some(index) != hole => Some(palette[usize::from(index)]),
                _ => None,
            };
        let index_of = |at: IVec2, size: IVec2| at.y as usize * size.x as usize + at.x as usize;
        let area = area.offset(-cel.position);
        let rows =
            (area.y..area.bottom()).map(|y| (area.x..area.right()).map(move |x| ivec2(x, y)));
        let points = rows.flatten();

        let Some([id_mask, flip_x, flip_y, flip_diagonal]) = image.tile_masks else {
            let pixel = |at| color(&image.bytes, index_of(at, image.size)).unwrap_or_default();
            return Ok(Bitmap { size: area.size(), pixels: points.map(pixel).collect() });
        };
        let tileset = self.tileset_of(layer).context("the tileset is missing")?;
        let bytes = tileset.bytes.as_ref().context("the tileset is in another file; embed it")?;
        let (tiles, size) = (image.bytes.as_chunks::<4>().0, tileset.tile_size);
        let pixel = |at: IVec2| {
            let (tile, mut at) =
                (u32::from_le_bytes(tiles[index_of(at / size, image.size)]), at % size);
            at.x = if tile & flip_x != 0 { size.x - 1 - at.x } else { at.x };
            at.y = if tile & flip_y != 0 { size.y - 1 - at.y } else { at.y };
            at = if tile & flip_diagonal != 0 { ivec2(at.y, at.x) } else { at };
            // An id past the tileset's end is an empty cell.
            let start = (tile & id_mask) as usize * size.element_product() as usize;
            color(bytes, start + index_of(at, size)).filter(|_| at.cmplt(size).all())
        };
        let pixels = points.map(|at| pixel(at).unwrap_or_default()).collect();
        Ok(Bitmap { size: area.size(), pixels })
    }
}

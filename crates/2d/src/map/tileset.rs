//! Tilesets: the images and metadata of tiles.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use cna_llgl::anyhow::{Context, Result, ensure};
use cna_llgl::glam::{IVec2, Vec2, ivec2};
use cna_llgl::{GraphicsDevice, Rectangle, Texture2D};

use super::tile::MAX_TILES;
use super::{MapObject, Properties};
use crate::atlas::Frame;
use crate::bitmap::Bitmap;
use crate::packer::{Packed, Packer, Region};
use crate::timeline::{Timeline, microseconds};

/// The tiles of one sheet or image collection.
///
/// `Content` loads one from Tiled's TSX or JSON. Clones share the data, and so do maps that use the same file.
#[derive(Clone)]
pub struct Tileset {
    pub(crate) parts: Rc<TilesetParts>,
    pub(crate) textures: Rc<[Texture2D]>,
}

/// A tile's metadata: its class, custom properties and collision shapes.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TileInfo {
    /// Tiled's class or type.
    pub class: String,
    /// The tile's custom properties. From LDtk, each enum tag is `true`, and the custom data is the string `data`.
    pub properties: Properties,
    /// The tile's collision shapes, in pixels from the top left of the unflipped tile.
    pub shapes: Vec<MapObject>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TileImage {
    /// Empty if there is no tile of this id.
    pub source: Rectangle,
    pub page: u32,
    /// The 1-based index into the tileset's animations, or 0 if the tile is not animated.
    pub animation: u32,
    /// Whether the tile is fully transparent.
    pub is_blank: bool,
    /// Equal for tiles of the same page and size. It is 0 for a missing, blank or animated tile.
    pub kind: u64,
}

#[derive(Debug, Default)]
pub(crate) struct TilesetParts {
    pub name: String,
    pub class: String,
    pub properties: Properties,
    pub infos: BTreeMap<u32, TileInfo>,
    /// The drawing offset of every tile.
    pub offset: Vec2,
    /// The object alignment of tile objects. With `None`, the map's orientation decides.
    pub object_origin: Option<Vec2>,
    /// Whether a tile is stretched to its cell.
    pub fills_cells: bool,
    pub keeps_aspect: bool,
    /// Indexed by tile ID.
    pub images: Vec<TileImage>,
    animations: Vec<(Vec<u32>, Timeline)>,
}

#[derive(Default)]
pub(crate) struct TilesetBuilder {
    pub parts: TilesetParts,
    packer: Packer,
    /// The tile IDs, in the order in which their images were added to the packer.
    ids: Vec<u32>,
}

/// A tileset that has been read and packed.
#[derive(Debug)]
pub struct TilesetData(TilesetParts, Packed);

impl TilesetBuilder {
    pub fn add_tile(&mut self, id: u32, bitmap: Bitmap) -> Result<()> {
        ensure!(id < MAX_TILES, "the tile id {id} is past the limit of {MAX_TILES} tiles");
        let images = &mut self.parts.images;
        images.resize(images.len().max(id as usize + 1), TileImage::default());
        let is_blank = bitmap.pixels.iter().all(|pixel| pixel.a == 0);
        images[id as usize] =
            TileImage { source: bitmap.bounds(), is_blank, ..TileImage::default() };
        self.packer.add(bitmap)?;
        self.ids.push(id);
        Ok(())
    }

    /// Cuts a sheet into `count` columns and rows of tiles. `first` is the rectangle of the top left tile.
    pub fn add_sheet(
        &mut self,
        sheet: &Bitmap,
        count: IVec2,
        first: Rectangle,
        spacing: i32,
    ) -> Result<()> {
        let total = count.max(IVec2::ZERO).element_product();
        ensure!(
            total as u32 <= MAX_TILES,
            "the sheet's {total} tiles are over the limit of {MAX_TILES}"
        );
        (0..total).try_for_each(|id| {
            let cell = ivec2(id % count.x, id / count.x);
            self.add_tile(id as u32, sheet.part(first.offset(cell * (first.size() + spacing))))
        })
    }

    /// Animates a tile. Each frame is a tile ID and a duration in seconds, and its tile must have been added.
    pub fn animate(&mut self, id: u32, frames: &[(u32, f32)]) -> Result<()> {
        let timeline = Timeline::new(frames.iter().map(|frame| frame.1));
        // Tiled keeps a tile's metadata when the sheet shrinks.
        let Some(timeline) = timeline.filter(|_| self.parts.image(id).is_some()) else {
            return Ok(());
        };
        for (frame, _) in frames {
            let about = || format!("the animation refers to the missing tile {frame}");
            self.parts.image(*frame).with_context(about)?;
        }
        self.parts.animations.push((frames.iter().map(|frame| frame.0).collect(), timeline));
        self.parts.images[id as usize].animation = self.parts.animations.len() as u32;
        Ok(())
    }

    pub fn finish(mut self) -> TilesetData {
        let packed = self.packer.pack();
        for (&id, &Region { page, source }) in self.ids.iter().zip(&packed.regions) {
            let image = &mut self.parts.images[id as usize];
            (image.page, image.source) = (page as u32, source);
            if !image.is_blank && image.animation == 0 {
                image.kind =
                    (page as u64) << 32 | (source.width as u64) << 16 | source.height as u64;
            }
        }
        TilesetData(self.parts, packed)
    }
}

impl TilesetData {
    pub(crate) fn upload(self, device: &mut GraphicsDevice) -> Result<Tileset> {
        Ok(Tileset { textures: self.1.upload(device)?.into(), parts: Rc::new(self.0) })
    }
}

impl TilesetParts {
    #[inline]
    pub fn image(&self, id: u32) -> Option<&TileImage> {
        self.images.get(id as usize).filter(|image| !image.source.is_empty())
    }

    /// The image that a tile shows at a time in microseconds.
    #[inline]
    pub fn image_at<'a>(&'a self, image: &'a TileImage, time: u64) -> &'a TileImage {
        let Some(animation) = image.animation.checked_sub(1) else { return image };
        let (ids, timeline) = &self.animations[animation as usize];
        &self.images[ids[timeline.index_at(time)] as usize]
    }

    /// The maximum size over all of a tile's animation frames.
    pub fn largest_size(&self, image: &TileImage) -> Vec2 {
        let ids =
            image.animation.checked_sub(1).map_or(&[][..], |at| &self.animations[at as usize].0);
        let sizes = ids.iter().map(|&id| self.images[id as usize].source.size());
        sizes.fold(image.source.size(), IVec2::max).as_vec2()
    }
}

impl Tileset {
    /// The tileset's name.
    pub fn name(&self) -> &str {
        &self.parts.name
    }

    /// The tileset's class in Tiled.
    pub fn class(&self) -> &str {
        &self.parts.class
    }

    /// The tileset's custom properties.
    pub fn properties(&self) -> &Properties {
        &self.parts.properties
    }

    /// Iterates over the local tile IDs. An image collection may have gaps.
    pub fn ids(&self) -> impl Iterator<Item = u32> {
        (0..self.parts.images.len() as u32).filter(|&id| self.parts.image(id).is_some())
    }

    /// A tile's class, properties and collision shapes, which are empty if the file defines none.
    pub fn info(&self, id: u32) -> &TileInfo {
        static NOTHING: TileInfo = TileInfo {
            class: String::new(),
            properties: Properties(BTreeMap::new()),
            shapes: Vec::new(),
        };
        self.parts.infos.get(&id).unwrap_or(&NOTHING)
    }

    /// Returns the image that a tile shows at a time in seconds, for drawing it outside a map.
    ///
    /// # Errors
    ///
    /// If there is no tile with this ID.
    pub fn frame(&self, id: u32, seconds: f32) -> Result<Frame> {
        let image = self.parts.image_at(self.image(id)?, microseconds(seconds.into()));
        Ok(Frame::of_region(&self.textures[image.page as usize], image.source))
    }

    #[inline]
    pub(crate) fn image(&self, id: u32) -> Result<&TileImage> {
        self.parts.image(id).with_context(|| {
            format!(
                "the tileset {:?} has no tile {id} among its {} tiles",
                self.name(),
                self.ids().count()
            )
        })
    }
}

impl fmt::Debug for Tileset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tileset({:?}, {} tiles)", self.name(), self.ids().count())
    }
}

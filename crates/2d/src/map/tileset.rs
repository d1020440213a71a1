//! The pictures of tiles, and what is known about each.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use cna_llgl::anyhow::{Context, Result, ensure};
use cna_llgl::glam::{IVec2, Vec2, ivec2};
use cna_llgl::{GraphicsDevice, Rectangle, Texture2D};

use super::tile::MAX_TILES;
use super::{MapObject, Properties};
use crate::atlas::Frame;
use crate::packer::{Packed, Packer, Region};
use crate::picture::Picture;
use crate::timeline::{Timeline, microseconds};

/// The tiles of one sheet or collection of images. Clones share them, and so do maps that use one file.
///
/// `Content` loads one from Tiled's TSX or JSON.
#[derive(Clone)]
pub struct Tileset {
    pub(crate) parts: Rc<TilesetParts>,
    pub(crate) textures: Rc<[Texture2D]>,
}

/// What a designer has said about a tile.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TileInfo {
    /// Tiled's class or type.
    pub class: String,
    /// Its properties. From LDtk, each enum tag is `true`, and the custom data is the string `data`.
    pub properties: Properties,
    /// Its collision shapes, from the top left of the unflipped tile.
    pub shapes: Vec<MapObject>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TileImage {
    /// Empty if there is no tile of this id.
    pub source: Rectangle,
    pub page: u32,
    /// Its place in the list of animations, from 1.
    pub animation: u32,
    /// Whether it has nothing to draw.
    pub is_blank: bool,
    /// Equal for tiles of one page and size. It is 0 for one that is missing, blank or animated.
    pub kind: u64,
}

#[derive(Debug, Default)]
pub(crate) struct TilesetParts {
    pub name: String,
    pub class: String,
    pub properties: Properties,
    pub infos: BTreeMap<u32, TileInfo>,
    /// Moves each tile as it is drawn.
    pub offset: Vec2,
    /// Of the objects that show its tiles. `None` depends on the map.
    pub object_origin: Option<Vec2>,
    /// Whether a tile is stretched to its cell.
    pub fills_cells: bool,
    pub keeps_aspect: bool,
    /// By their ids.
    pub images: Vec<TileImage>,
    animations: Vec<(Vec<u32>, Timeline)>,
}

#[derive(Default)]
pub(crate) struct TilesetBuilder {
    pub parts: TilesetParts,
    packer: Packer,
    /// The ids in the order of their pictures.
    ids: Vec<u32>,
}

/// A tileset that has been read and packed.
#[derive(Debug)]
pub struct TilesetData(TilesetParts, Packed);

impl TilesetBuilder {
    pub fn add_tile(&mut self, id: u32, picture: Picture) -> Result<()> {
        ensure!(id < MAX_TILES, "the tile id {id} is past the limit of {MAX_TILES} tiles");
        let images = &mut self.parts.images;
        images.resize(images.len().max(id as usize + 1), TileImage::default());
        let is_blank = picture.pixels.iter().all(|pixel| pixel.a == 0);
        images[id as usize] =
            TileImage { source: picture.bounds(), is_blank, ..TileImage::default() };
        self.packer.add(picture)?;
        self.ids.push(id);
        Ok(())
    }

    /// Cuts `count` columns and rows of tiles, of which the first is at `corner`.
    pub fn add_sheet(
        &mut self,
        sheet: &Picture,
        count: IVec2,
        first: Rectangle,
        spacing: i32,
    ) -> Result<()> {
        let total = count.max(IVec2::ZERO).element_product();
        ensure!(total as u32 <= MAX_TILES, "its {total} tiles are over the limit of {MAX_TILES}");
        (0..total).try_for_each(|id| {
            let cell = ivec2(id % count.x, id / count.x);
            self.add_tile(id as u32, sheet.part(first.offset(cell * (first.size() + spacing))))
        })
    }

    /// The frames are ids and seconds. Their tiles must have been added.
    pub fn animate(&mut self, id: u32, frames: &[(u32, f32)]) -> Result<()> {
        let timeline = Timeline::new(frames.iter().map(|frame| frame.1));
        // Tiled keeps what was said about a tile when the sheet shrinks.
        let Some(timeline) = timeline.filter(|_| self.parts.image(id).is_some()) else {
            return Ok(());
        };
        for (frame, _) in frames {
            let about = || format!("its animation has the tile {frame}, which is missing");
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

    /// What a tile shows at a time in microseconds.
    #[inline]
    pub fn shown<'a>(&'a self, image: &'a TileImage, time: u64) -> &'a TileImage {
        let Some(animation) = image.animation.checked_sub(1) else { return image };
        let (ids, timeline) = &self.animations[animation as usize];
        &self.images[ids[timeline.index_at(time)] as usize]
    }

    /// The size that no frame of a tile is larger than.
    pub fn largest_size(&self, image: &TileImage) -> Vec2 {
        let ids =
            image.animation.checked_sub(1).map_or(&[][..], |at| &self.animations[at as usize].0);
        let sizes = ids.iter().map(|&id| self.images[id as usize].source.size());
        sizes.fold(image.source.size(), IVec2::max).as_vec2()
    }
}

impl Tileset {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.parts.name
    }

    /// Its class in Tiled.
    pub fn class(&self) -> &str {
        &self.parts.class
    }

    /// Its own properties.
    pub fn properties(&self) -> &Properties {
        &self.parts.properties
    }

    /// The ids of its tiles. A collection of images may have gaps.
    pub fn ids(&self) -> impl Iterator<Item = u32> {
        (0..self.parts.images.len() as u32).filter(|&id| self.parts.image(id).is_some())
    }

    /// A tile's class, properties and shapes. They are empty where the file says nothing.
    pub fn info(&self, id: u32) -> &TileInfo {
        static NOTHING: TileInfo = TileInfo {
            class: String::new(),
            properties: Properties(BTreeMap::new()),
            shapes: Vec::new(),
        };
        self.parts.infos.get(&id).unwrap_or(&NOTHING)
    }

    /// The picture that a tile shows at a time, for a game to draw on its own.
    ///
    /// # Errors
    ///
    /// If there is no tile of this id.
    pub fn frame(&self, id: u32, seconds: f32) -> Result<Frame> {
        let image = self.parts.shown(self.image(id)?, microseconds(seconds.into()));
        Ok(Frame::of_region(&self.textures[image.page as usize], image.source))
    }

    #[inline]
    pub(crate) fn image(&self, id: u32) -> Result<&TileImage> {
        self.parts.image(id).with_context(|| {
            format!(
                "the tileset {:?} has no tile {id} among its {}",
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

//! Parses `.aseprite` files.
//!
//! The existing crates lack cel z-indices and flipped tiles, or get some blend modes wrong.

mod blend;
mod flatten;
mod input;
mod parse;

use std::fmt;
use std::sync::Arc;

use cna_llgl::GraphicsDevice;
use cna_llgl::anyhow::{Context, Result, ensure};
use cna_llgl::content::{Asset, AssetFile, Dependencies};
use cna_llgl::glam::UVec2;
use cna_llgl::model::ImageData;

use self::blend::BlendMode;
use self::parse::Document;
use crate::atlas::Atlas;
use crate::atlas::builder::{AtlasBuilder, AtlasData};
use crate::bitmap::Bitmap;
use crate::document::unknown;

/// An Aseprite file whose layers have not been flattened. Clones share the pixels.
///
/// Loading the file as an [`Atlas`] flattens the layers that were visible when it was saved. Load it as an `Aseprite`
/// to choose other layers, such as a hat or a normal map.
#[derive(Clone)]
pub struct Aseprite {
    document: Arc<Document>,
    layers: Vec<AsepriteLayer>,
}

/// A layer or a group of an [`Aseprite`] file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AsepriteLayer {
    /// The layer's name.
    pub name: String,
    /// The text of the layer's user data.
    pub user_data: String,
    /// The layer's own visibility. It is flattened only if all its groups are visible too.
    pub is_visible: bool,
    /// Whether the layer is a group.
    pub is_group: bool,
    /// The index in [`Aseprite::layers`] of the group that contains the layer.
    pub group: Option<usize>,
    is_background: bool,
    is_reference: bool,
    blend_mode: BlendMode,
    opacity: u8,
    tileset: Option<u32>,
}

impl Aseprite {
    pub(crate) fn has_magic(bytes: &[u8]) -> bool {
        bytes.get(4..6) == Some(&parse::FILE_MAGIC.to_le_bytes())
    }

    /// Parses the bytes of an Aseprite file. It needs no device.
    ///
    /// # Errors
    ///
    /// If the file is corrupt, its canvas is over 16,384 pixels a side, or its cels total over 2²⁸ pixels.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        ensure!(Self::has_magic(bytes), "the file is not an Aseprite file");
        let (document, layers) = parse::parse(bytes)?;
        Ok(Self { document: Arc::new(document), layers })
    }

    /// The canvas's size in pixels.
    pub fn size(&self) -> UVec2 {
        self.document.size.as_uvec2()
    }

    /// The number of frames.
    pub fn frame_count(&self) -> usize {
        self.document.frames.len()
    }

    /// The layers, from bottom to top. A group comes before its children.
    pub fn layers(&self) -> &[AsepriteLayer] {
        &self.layers
    }

    fn check_name(&self, name: &str) -> Result<()> {
        let names = self.layers.iter().map(|layer| &*layer.name);
        if names.clone().any(|own| own == name) {
            Ok(())
        } else {
            Err(unknown("layer", name, names))
        }
    }

    /// Shows or hides every layer and group with this name.
    ///
    /// # Errors
    ///
    /// If there is no such layer. The message lists the available names.
    pub fn with_layer_visible(mut self, name: &str, is_visible: bool) -> Result<Self> {
        self.check_name(name)?;
        for layer in self.layers.iter_mut().filter(|layer| layer.name == name) {
            layer.is_visible = is_visible;
        }
        Ok(self)
    }

    /// Shows only the layer or group with this name. A group's children keep their own visibility.
    ///
    /// # Errors
    ///
    /// If there is no such layer. The message lists the available names.
    pub fn with_only_layer(mut self, name: &str) -> Result<Self> {
        self.check_name(name)?;
        let mut is_inside = vec![false; self.layers.len()];
        for index in 0..self.layers.len() {
            let (group, is_named) = (self.layers[index].group, self.layers[index].name == name);
            is_inside[index] = is_named || group.is_some_and(|group| is_inside[group]);
            self.layers[index].is_visible &= is_inside[index];
            let mut next = is_named.then_some(index);
            while let Some(index) = next {
                self.layers[index].is_visible = true;
                next = self.layers[index].group;
            }
        }
        Ok(self)
    }

    /// Flattens the visible layers of one frame, as Aseprite exports it.
    ///
    /// # Errors
    ///
    /// If there is no such frame, a cel is corrupt, or flattening would blend over 2³¹ pixels.
    pub fn frame_image(&self, frame: usize) -> Result<ImageData> {
        let count = self.frame_count();
        ensure!(frame < count, "there is no frame {frame} in a file of {count} frames");
        self.check_work(frame..frame + 1)?;
        let (bitmap, offset) = self.flatten(frame)?;
        let mut canvas = Bitmap::transparent(self.document.size);
        canvas.paste(&bitmap, offset);
        Ok(ImageData::new(self.size().x, self.size().y, &canvas.pixels)?)
    }

    /// Flattens the visible layers of every frame into an atlas. The tags become animations.
    ///
    /// # Errors
    ///
    /// If a cel or a tag is corrupt, the trimmed frames total over 2²⁸ pixels, or flattening would blend over 2³¹
    /// pixels.
    pub fn to_atlas(&self, device: &mut GraphicsDevice) -> Result<Atlas> {
        self.to_atlas_data()?.upload(device)
    }

    pub(crate) fn to_atlas_data(&self) -> Result<AtlasData> {
        let Document { size, frames, tags, slices, .. } = &*self.document;
        self.check_work(0..frames.len())?;
        let mut atlas = AtlasBuilder::default();
        if !slices.is_empty() {
            atlas.expect_slices();
        }
        for (number, frame) in frames.iter().enumerate() {
            let (bitmap, offset) =
                self.flatten(number).with_context(|| format!("frame {number}"))?;
            atlas.add_frame(number.to_string(), &bitmap, offset, *size)?.seconds = frame.seconds;
        }
        tags.iter().try_for_each(|tag| atlas.add_tag(tag))?;
        slices.iter().try_for_each(|key| atlas.add_slice(key))?;
        Ok(atlas.finish())
    }
}

impl Asset for Aseprite {
    const EXTENSIONS: &[&str] = &["aseprite", "ase"];
    type Data = Self;

    fn read(file: &mut AssetFile<'_>) -> Result<Self> {
        Self::from_bytes(&file.bytes()?)
    }

    fn upload(data: Self, _: &mut GraphicsDevice, _: &mut Dependencies<'_>) -> Result<Self> {
        Ok(data)
    }
}

impl fmt::Debug for Aseprite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (size, frames, layers) = (self.size(), self.frame_count(), self.layers.len());
        write!(f, "Aseprite({size}, {frames} frames, {layers} layers)")
    }
}

//! Texture atlases: frames, animations and slices by name.

mod animation;
pub(crate) mod builder;
pub(crate) mod frame;
mod sheet;

use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;

use cna_llgl::anyhow::{Context, Result, ensure};
use cna_llgl::content::{Asset, AssetFile, Dependencies};
use cna_llgl::glam::{IVec2, Vec2};
use cna_llgl::model::ImageData;
use cna_llgl::{GraphicsDevice, Rectangle};

pub use self::animation::{Animation, Animator};
use self::builder::{AtlasBuilder, AtlasData};
pub use self::frame::Frame;
use crate::aseprite::Aseprite;
use crate::document::unknown;
use crate::picture::Picture;

/// Many pictures in a few textures, with their animations and slices. Clones share them.
///
/// `Content` loads one from an Aseprite file, from a JSON sheet of Aseprite or TexturePacker, or from a
/// JSON list of loose images such as `{"images": ["sword.png", "shield.png"]}`. The frames are packed anew
/// with their borders extruded, so no neighbour bleeds in under linear filtering.
#[derive(Clone)]
#[doc(alias("SpriteSheet", "TextureAtlas", "Texture2DAtlas"))]
pub struct Atlas(Rc<Parts>);

struct Parts {
    frames: Vec<Frame>,
    numbers: HashMap<String, usize>,
    animations: Vec<(String, Animation)>,
    slices: Vec<Slice>,
}

/// A named rectangle of an Aseprite file, such as a hit box or a button, as it is from one frame on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slice {
    /// Its name.
    pub name: String,
    /// The text of its user data.
    pub user_data: String,
    /// The frame from which on it is as described here.
    pub first_frame: usize,
    /// In the frame's pixels. It is empty while the slice is hidden.
    pub bounds: Rectangle,
    /// The middle of a nine-slice, from the top left of the bounds.
    pub center: Option<Rectangle>,
    /// Its pivot, from the top left of the bounds.
    pub pivot: Option<Vec2>,
    /// What lies within the bounds in the first frame. It is not trimmed.
    pub image: Frame,
}

impl Atlas {
    /// Packs named images, which `Content` can load as `ImageData`.
    ///
    /// # Errors
    ///
    /// If a side is over 16,384 pixels, or all have over 2²⁸ pixels together.
    pub fn pack<N: Into<String>>(
        device: &mut GraphicsDevice,
        images: impl IntoIterator<Item = (N, ImageData)>,
    ) -> Result<Self> {
        let mut atlas = AtlasBuilder::default();
        for (name, image) in images {
            let name: String = name.into();
            let picture = Picture::of(&image).with_context(|| format!("the image {name:?}"))?;
            atlas.add_frame(name, &picture, IVec2::ZERO, picture.size)?;
        }
        atlas.finish().upload(device)
    }

    /// All frames, in the file's order.
    pub fn frames(&self) -> &[Frame] {
        &self.0.frames
    }

    /// A frame by its name, which may leave out an extension such as `.png`.
    ///
    /// # Errors
    ///
    /// If there is none. The message lists the names that there are.
    pub fn frame(&self, name: &str) -> Result<&Frame> {
        let frame = self.0.numbers.get(name).map(|&number| &self.0.frames[number]);
        frame.ok_or_else(|| unknown("frame", name, self.frames().iter().map(Frame::name)))
    }

    /// The animations that the file names, which in Aseprite are its tags.
    pub fn animations(&self) -> impl Iterator<Item = (&str, &Animation)> {
        self.0.animations.iter().map(|(name, animation)| (&**name, animation))
    }

    /// One of the [`animations`](Self::animations).
    ///
    /// # Errors
    ///
    /// If there is none of this name. The message lists the names that there are.
    pub fn animation(&self, name: &str) -> Result<&Animation> {
        let found = self.animations().find(|named| named.0 == name).map(|named| named.1);
        found.ok_or_else(|| unknown("animation", name, self.animations().map(|named| named.0)))
    }

    /// A loop of the frames whose names are `prefix` and a number, in the order of the numbers. So `"run_"`
    /// finds `run_1.png` to `run_12.png`, and `""` finds all of an Aseprite file. Each frame keeps its own
    /// duration.
    ///
    /// # Errors
    ///
    /// If there are no such frames.
    pub fn sequence(&self, prefix: &str) -> Result<Animation> {
        let numbered = self.frames().iter().filter_map(|frame| {
            let rest = frame.name().strip_prefix(prefix)?;
            Some((rest.split('.').next()?.parse::<u64>().ok()?, frame.clone()))
        });
        let mut frames: Vec<(u64, Frame)> = numbered.collect();
        ensure!(!frames.is_empty(), "no frame's name is {prefix:?} followed by a number");
        frames.sort_by_key(|numbered| numbered.0);
        Animation::of(frames.into_iter().map(|numbered| numbered.1).collect(), None)
    }

    /// All slices. One that changes is listed once for each frame at which it does.
    pub fn slices(&self) -> &[Slice] {
        &self.0.slices
    }

    /// A slice as it is at one of this atlas's frames, or `None` if it is not there at that frame.
    ///
    /// # Errors
    ///
    /// If there is no slice of this name, or the frame is another atlas's.
    pub fn slice(&self, name: &str, frame: &Frame) -> Result<Option<&Slice>> {
        // Frames may have equal names, but only clones share one.
        let number = self.frames().iter().position(|own| Rc::ptr_eq(&own.name, &frame.name));
        let number =
            number.with_context(|| format!("the frame {:?} is not of this atlas", frame.name))?;
        let keys = self.slices().iter().filter(|slice| slice.name == name);
        if keys.clone().next().is_none() {
            return Err(unknown("slice", name, self.slices().iter().map(|slice| &*slice.name)));
        }
        let key = keys.filter(|key| key.first_frame <= number).max_by_key(|key| key.first_frame);
        Ok(key.filter(|key| !key.bounds.is_empty()))
    }
}

impl Asset for Atlas {
    const EXTENSIONS: &[&str] = &["aseprite", "ase", "json"];
    type Data = AtlasData;

    fn read(file: &mut AssetFile<'_>) -> Result<AtlasData> {
        let (bytes, name) = (file.bytes()?, file.name().to_ascii_lowercase());
        if Aseprite::is_one(&bytes) || name.ends_with(".ase") || name.ends_with(".aseprite") {
            return Aseprite::from_bytes(&bytes)?.to_atlas_data();
        }
        Ok(sheet::read(file)?.finish())
    }

    fn upload(
        data: AtlasData,
        device: &mut GraphicsDevice,
        _: &mut Dependencies<'_>,
    ) -> Result<Self> {
        data.upload(device)
    }
}

impl fmt::Debug for Atlas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Atlas({} frames, {} animations)", self.frames().len(), self.0.animations.len())
    }
}

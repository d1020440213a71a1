//! Texture atlases: frames, animations and slices by name.

mod animation;
pub(crate) mod builder;
pub(crate) mod frame;
mod sheet;

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;

use cna_llgl::anyhow::{Context, Result, ensure};
use cna_llgl::content::{Asset, AssetFile, Dependencies};
use cna_llgl::glam::{IVec2, Vec2};
use cna_llgl::model::ImageData;
use cna_llgl::{GraphicsDevice, Rectangle};
use unicode_normalization::{UnicodeNormalization, is_nfc};

pub use self::animation::{Animation, Animator};
use self::builder::{AtlasBuilder, AtlasData};
pub use self::frame::Frame;
use crate::aseprite::Aseprite;
use crate::bitmap::Bitmap;
use crate::document::unknown;

/// A texture atlas: many images packed into a few textures, with their animations and slices.
///
/// `Content` loads one from an Aseprite file, from a JSON sheet of Aseprite or TexturePacker, or from a JSON list of
/// loose images such as `{"images": ["sword.png", "shield.png"]}`. The frames are repacked with extruded borders, which
/// prevents texture bleeding under linear filtering. Clones share the data.
#[derive(Clone)]
#[doc(alias("SpriteSheet", "TextureAtlas", "Texture2DAtlas"))]
pub struct Atlas(Rc<Parts>);

struct Parts {
    frames: Vec<Frame>,
    numbers: HashMap<String, usize>,
    animations: Vec<(String, Animation)>,
    slices: Vec<Slice>,
}

/// One key of an Aseprite slice: a named rectangle, such as a hit box or a button, from one frame onwards.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slice {
    /// The slice's name.
    pub name: String,
    /// The text of the slice's user data.
    pub user_data: String,
    /// The index of the first frame that this key applies to.
    pub first_frame: usize,
    /// The rectangle in the frame's pixels. It is empty while the slice is hidden.
    pub bounds: Rectangle,
    /// The centre rectangle of a nine-slice, relative to the top left of `bounds`.
    pub center: Option<Rectangle>,
    /// The pivot, in pixels from the top left of `bounds`.
    pub pivot: Option<Vec2>,
    /// The untrimmed image inside `bounds` at `first_frame`.
    pub image: Frame,
}

/// Frames are named after files, whose accents macOS stores decomposed. Names are kept and compared in NFC.
fn composed(name: &str) -> Cow<'_, str> {
    if is_nfc(name) { name.into() } else { name.nfc().collect() }
}

impl Atlas {
    /// Packs named images into an atlas. `Content` can load them as `ImageData`.
    ///
    /// # Errors
    ///
    /// If an image is over 16,384 pixels a side, or the images total over 2²⁸ pixels.
    pub fn pack<N: Into<String>>(
        device: &mut GraphicsDevice,
        images: impl IntoIterator<Item = (N, ImageData)>,
    ) -> Result<Self> {
        let mut atlas = AtlasBuilder::default();
        for (name, image) in images {
            let name: String = name.into();
            let bitmap = Bitmap::of(&image).with_context(|| format!("the image {name:?}"))?;
            atlas.add_frame(name, &bitmap, IVec2::ZERO, bitmap.size)?;
        }
        atlas.finish().upload(device)
    }

    /// All frames, in the file's order.
    pub fn frames(&self) -> &[Frame] {
        &self.0.frames
    }

    /// Finds a frame by name. An extension such as `.png` may be omitted.
    ///
    /// # Errors
    ///
    /// If there is no such frame. The message lists the available names.
    pub fn frame(&self, name: &str) -> Result<&Frame> {
        let frame = self.0.numbers.get(&*composed(name)).map(|&number| &self.0.frames[number]);
        frame.ok_or_else(|| unknown("frame", name, self.frames().iter().map(Frame::name)))
    }

    /// Iterates over the file's named animations, which for Aseprite are its tags.
    pub fn animations(&self) -> impl Iterator<Item = (&str, &Animation)> {
        self.0.animations.iter().map(|(name, animation)| (&**name, animation))
    }

    /// Finds an animation by name.
    ///
    /// # Errors
    ///
    /// If there is no such animation. The message lists the available names.
    pub fn animation(&self, name: &str) -> Result<&Animation> {
        let found = self.animations().find(|named| named.0 == name).map(|named| named.1);
        found.ok_or_else(|| unknown("animation", name, self.animations().map(|named| named.0)))
    }

    /// Creates a looping animation from the frames named `prefix` plus a number, in numerical order.
    ///
    /// `"run_"` matches `run_1.png` to `run_12.png`, and `""` matches every frame of an Aseprite file. Each frame keeps
    /// its own duration.
    ///
    /// # Errors
    ///
    /// If there are no such frames.
    pub fn sequence(&self, prefix: &str) -> Result<Animation> {
        let numbered = self.frames().iter().filter_map(|frame| {
            let rest = frame.name().strip_prefix(&*composed(prefix))?;
            Some((rest.split('.').next()?.parse::<u64>().ok()?, frame.clone()))
        });
        let mut frames: Vec<(u64, Frame)> = numbered.collect();
        ensure!(!frames.is_empty(), "no frame's name is {prefix:?} followed by a number");
        frames.sort_by_key(|numbered| numbered.0);
        Animation::of(frames.into_iter().map(|numbered| numbered.1).collect(), None)
    }

    /// All slices. An animated slice is listed once for each of its keys.
    pub fn slices(&self) -> &[Slice] {
        &self.0.slices
    }

    /// Finds a slice's key for one of this atlas's frames, or `None` if the slice is absent in that frame.
    ///
    /// # Errors
    ///
    /// If there is no slice of this name, or the frame belongs to another atlas.
    pub fn slice(&self, name: &str, frame: &Frame) -> Result<Option<&Slice>> {
        // Frames may have equal names, but only clones share the allocation.
        let number = self.frames().iter().position(|own| Rc::ptr_eq(&own.name, &frame.name));
        let number = number
            .with_context(|| format!("the frame {:?} does not belong to this atlas", frame.name))?;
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
        if Aseprite::has_magic(&bytes) || name.ends_with(".ase") || name.ends_with(".aseprite") {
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

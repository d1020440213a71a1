//! The device-independent atlas data that every atlas format is parsed into.

use std::collections::HashMap;
use std::rc::Rc;

use cna_llgl::anyhow::{Context, Result, ensure};
use cna_llgl::glam::{IVec2, Vec2};
use cna_llgl::{GraphicsDevice, Rectangle};

use super::frame::DEFAULT_SECONDS;
use super::{Animation, Atlas, Frame, Parts, Slice, composed};
use crate::bitmap::{Bitmap, MAX_SIDE};
use crate::packer::{Packed, Packer, Region};

/// The limit for all animations of an atlas together.
const MAX_ANIMATION_FRAMES: usize = 1 << 22;

/// A frame with no texture yet.
#[derive(Debug)]
pub(crate) struct FrameData {
    pub name: String,
    bitmap: usize,
    offset: IVec2,
    size: IVec2,
    pub pivot: Vec2,
    pub seconds: f32,
}

/// An Aseprite tag: a named range of frames.
#[derive(Clone, Debug)]
pub(crate) struct Tag {
    pub name: String,
    pub first: usize,
    pub last: usize,
    pub is_reversed: bool,
    pub is_ping_pong: bool,
    /// The repeat count, or 0 to loop. In a ping-pong, each direction counts as one.
    pub repeats: usize,
}

/// A slice's state from one frame onwards.
#[derive(Clone, Debug)]
pub(crate) struct SliceKey {
    pub name: String,
    pub user_data: String,
    pub first_frame: usize,
    pub bounds: Rectangle,
    pub center: Option<Rectangle>,
    pub pivot: Option<Vec2>,
}

#[derive(Debug, Default)]
struct Contents {
    frames: Vec<FrameData>,
    /// The name, frame indices and length of each animation.
    animations: Vec<(String, Vec<usize>, Option<usize>)>,
    /// Each key with the index of its image.
    slices: Vec<(SliceKey, usize)>,
}

#[derive(Default)]
pub(crate) struct AtlasBuilder {
    packer: Packer,
    contents: Contents,
    /// Each frame's trimmed image, kept only if there are slices to cut from it.
    trimmed: Option<Vec<Bitmap>>,
    animation_frames: usize,
}

/// An atlas that has been read and packed.
#[derive(Debug)]
pub struct AtlasData(Contents, Packed);

impl AtlasBuilder {
    /// Must be called before any frame is added, if [`add_slice`](Self::add_slice) will be used.
    pub fn expect_slices(&mut self) {
        self.trimmed.get_or_insert_default();
    }

    pub fn frames(&self) -> &[FrameData] {
        &self.contents.frames
    }

    /// Adds a frame of `size` that is transparent except for `bitmap`, which lies at `offset`.
    pub fn add_frame(
        &mut self,
        name: String,
        bitmap: &Bitmap,
        offset: IVec2,
        size: IVec2,
    ) -> Result<&mut FrameData> {
        // Keep one transparent texel on each trimmed side, so that filtering fades the edge as it would untrimmed.
        let whole = Rectangle::new(0, 0, size.x, size.y);
        let kept = bitmap.visible_bounds().map(|ink| ink.offset(offset).inflated(IVec2::ONE));
        let kept = kept.and_then(|kept| kept.intersection(whole));
        let kept = kept.unwrap_or(Rectangle::new(0, 0, 1, 1));
        let trimmed = bitmap.part(kept.offset(-offset));
        if let Some(bitmaps) = &mut self.trimmed {
            bitmaps.push(trimmed.clone());
        }
        let (bitmap, offset) = (self.packer.add_shared(trimmed)?, kept.position());
        let (name, pivot, seconds) = (composed(&name).into_owned(), Vec2::ZERO, DEFAULT_SECONDS);
        Ok(self.contents.frames.push_mut(FrameData { name, bitmap, offset, size, pivot, seconds }))
    }

    pub fn add_animation(
        &mut self,
        name: String,
        frames: Vec<usize>,
        length: Option<usize>,
    ) -> Result<()> {
        ensure!(!frames.is_empty(), "the animation {name:?} has no frames");
        self.animation_frames += frames.len();
        ensure!(
            self.animation_frames <= MAX_ANIMATION_FRAMES,
            "the animations are over the limit of {MAX_ANIMATION_FRAMES} frames in all"
        );
        self.contents.animations.push((name, frames, length));
        Ok(())
    }

    pub fn add_tag(&mut self, tag: &Tag) -> Result<()> {
        let (Tag { name, first, last, repeats, .. }, count) = (tag, self.frames().len());
        ensure!(
            first <= last && *last < count,
            "the tag {name:?} has frames {first} to {last}, but there are {count} frames"
        );
        let mut frames: Vec<usize> = (*first..=*last).collect();
        if tag.is_reversed {
            frames.reverse();
        }
        let (pass, mut length) = (frames.len(), frames.len() * repeats);
        if tag.is_ping_pong && pass > 1 {
            // The frames at the two ends are not repeated.
            let back: Vec<usize> = frames[1..pass - 1].iter().rev().copied().collect();
            frames.extend(back);
            length = (pass - 1) * repeats + 1;
        }
        self.add_animation(name.clone(), frames, (*repeats > 0).then_some(length))
    }

    pub fn add_slice(&mut self, key: &SliceKey) -> Result<()> {
        let SliceKey { name, first_frame, bounds, .. } = key;
        let reach = bounds.position().saturating_add(bounds.size()).max(bounds.size());
        ensure!(
            reach.max_element() <= MAX_SIDE && bounds.position().min_element() >= -MAX_SIDE,
            "the slice {name:?} at {} of size {} is past the limit of {MAX_SIDE} pixels",
            bounds.position(),
            bounds.size()
        );
        // Aseprite keeps a key when its frames are deleted.
        let frame = (*first_frame).min(self.frames().len().saturating_sub(1));
        let trimmed = self.trimmed.as_ref().and_then(|bitmaps| bitmaps.get(frame));
        let trimmed = trimmed.with_context(|| format!("the slice {name:?} has no frame"))?;
        let area = if bounds.is_empty() { Rectangle::new(-1, -1, 1, 1) } else { *bounds };
        let bitmap = trimmed.part(area.offset(-self.frames()[frame].offset));
        self.contents.slices.push((key.clone(), self.packer.add_shared(bitmap)?));
        Ok(())
    }

    pub fn finish(self) -> AtlasData {
        AtlasData(self.contents, self.packer.pack())
    }
}

impl AtlasData {
    pub(crate) fn upload(self, device: &mut GraphicsDevice) -> Result<Atlas> {
        let Self(Contents { frames, animations, slices }, packed) = self;
        let textures = packed.upload(device)?;
        let frame_of = |bitmap: usize| {
            let Region { page, source } = packed.regions[bitmap];
            Frame::of_region(&textures[page], source)
        };
        let frames = frames.into_iter().map(|data| {
            let FrameData { name, bitmap, offset, size, pivot, seconds } = data;
            Frame { name: name.into(), offset, size, pivot, seconds, ..frame_of(bitmap) }
        });
        let frames: Vec<Frame> = frames.collect();
        let animations = animations.into_iter().map(|(name, numbers, length)| {
            let frames = numbers.into_iter().map(|number| frames[number].clone());
            Ok((name, Animation::of(frames.collect(), length)?))
        });
        let animations = animations.collect::<Result<_>>()?;
        let slices = slices.into_iter().map(|(key, bitmap)| {
            let SliceKey { name, user_data, first_frame, bounds, center, pivot } = key;
            let image = Frame {
                name: name.as_str().into(),
                pivot: pivot.unwrap_or_default(),
                ..frame_of(bitmap)
            };
            Slice { name, user_data, first_frame, bounds, center, pivot, image }
        });

        // A full name takes priority over a name without its extension, and an earlier frame over a later one.
        let mut numbers: HashMap<String, usize> = HashMap::new();
        let names = frames.iter().map(Frame::name).enumerate();
        let stems = names.clone().filter_map(|(at, name)| Some((at, name.rsplit_once('.')?.0)));
        for (number, name) in names.chain(stems) {
            numbers.entry(name.to_owned()).or_insert(number);
        }
        Ok(Atlas(Rc::new(Parts { slices: slices.collect(), frames, numbers, animations })))
    }
}

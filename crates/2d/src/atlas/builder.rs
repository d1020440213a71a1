//! What each kind of atlas file is read into.

use std::collections::HashMap;
use std::rc::Rc;

use cna_llgl::anyhow::{Context, Result, ensure};
use cna_llgl::glam::{IVec2, Vec2};
use cna_llgl::{GraphicsDevice, Rectangle};

use super::frame::DEFAULT_SECONDS;
use super::{Animation, Atlas, Frame, Parts, Slice};
use crate::packer::{Packed, Packer, Region};
use crate::picture::{MAX_SIDE, Picture};

/// Of all animations together.
const MAX_ANIMATION_FRAMES: usize = 1 << 22;

/// A frame with no texture yet.
#[derive(Debug)]
pub(crate) struct FrameData {
    pub name: String,
    picture: usize,
    offset: IVec2,
    size: IVec2,
    pub pivot: Vec2,
    pub seconds: f32,
}

/// A range of frames, as Aseprite has it.
#[derive(Clone, Debug)]
pub(crate) struct Tag {
    pub name: String,
    pub first: usize,
    pub last: usize,
    pub is_reversed: bool,
    pub is_ping_pong: bool,
    /// How often it is played, where there and back is twice. 0 is for ever.
    pub repeats: usize,
}

/// A slice as it is from one frame on.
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
    /// Names, frames and lengths.
    animations: Vec<(String, Vec<usize>, Option<usize>)>,
    /// With the number of each one's picture.
    slices: Vec<(SliceKey, usize)>,
}

#[derive(Default)]
pub(crate) struct AtlasBuilder {
    packer: Packer,
    contents: Contents,
    /// Each frame's trimmed picture, to cut slices from. It is kept only if there are any.
    trimmed: Option<Vec<Picture>>,
    animation_frames: usize,
}

/// An atlas that has been read and packed.
#[derive(Debug)]
pub struct AtlasData(Contents, Packed);

impl AtlasBuilder {
    /// Must come before the frames, if [`add_slice`](Self::add_slice) is to follow them.
    pub fn expect_slices(&mut self) {
        self.trimmed.get_or_insert_default();
    }

    pub fn frames(&self) -> &[FrameData] {
        &self.contents.frames
    }

    /// Adds a frame of `size` that is transparent but for `picture`, which lies at `offset`.
    pub fn add_frame(
        &mut self,
        name: String,
        picture: &Picture,
        offset: IVec2,
        size: IVec2,
    ) -> Result<&mut FrameData> {
        // A transparent texel stays on each trimmed side, so that a filter fades the edge as it did before.
        let whole = Rectangle::new(0, 0, size.x, size.y);
        let kept = picture.visible_bounds().map(|ink| ink.offset(offset).inflated(IVec2::ONE));
        let kept = kept.and_then(|kept| kept.intersection(whole));
        let kept = kept.unwrap_or(Rectangle::new(0, 0, 1, 1));
        let trimmed = picture.part(kept.offset(-offset));
        if let Some(pictures) = &mut self.trimmed {
            pictures.push(trimmed.clone());
        }
        let (picture, offset) = (self.packer.add_shared(trimmed)?, kept.position());
        let (pivot, seconds) = (Vec2::ZERO, DEFAULT_SECONDS);
        Ok(self.contents.frames.push_mut(FrameData { name, picture, offset, size, pivot, seconds }))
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
            "its animations are over the limit of {MAX_ANIMATION_FRAMES} frames in all"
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
            // The frame at which it turns shows once.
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
        // A key outlives the frames that were deleted from under it.
        let frame = (*first_frame).min(self.frames().len().saturating_sub(1));
        let trimmed = self.trimmed.as_ref().and_then(|pictures| pictures.get(frame));
        let trimmed = trimmed.with_context(|| format!("the slice {name:?} has no frame"))?;
        let area = if bounds.is_empty() { Rectangle::new(-1, -1, 1, 1) } else { *bounds };
        let picture = trimmed.part(area.offset(-self.frames()[frame].offset));
        self.contents.slices.push((key.clone(), self.packer.add_shared(picture)?));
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
        let frame_of = |picture: usize| {
            let Region { page, source } = packed.regions[picture];
            Frame::of_region(&textures[page], source)
        };
        let frames = frames.into_iter().map(|data| {
            let FrameData { name, picture, offset, size, pivot, seconds } = data;
            Frame { name: name.into(), offset, size, pivot, seconds, ..frame_of(picture) }
        });
        let frames: Vec<Frame> = frames.collect();
        let animations = animations.into_iter().map(|(name, numbers, length)| {
            let frames = numbers.into_iter().map(|number| frames[number].clone());
            Ok((name, Animation::of(frames.collect(), length)?))
        });
        let animations = animations.collect::<Result<_>>()?;
        let slices = slices.into_iter().map(|(key, picture)| {
            let SliceKey { name, user_data, first_frame, bounds, center, pivot } = key;
            let image = Frame {
                name: name.as_str().into(),
                pivot: pivot.unwrap_or_default(),
                ..frame_of(picture)
            };
            Slice { name, user_data, first_frame, bounds, center, pivot, image }
        });

        // A whole name wins over one without its extension, and an earlier frame over a later.
        let mut numbers: HashMap<String, usize> = HashMap::new();
        let names = frames.iter().map(Frame::name).enumerate();
        let stems = names.clone().filter_map(|(at, name)| Some((at, name.rsplit_once('.')?.0)));
        for (number, name) in names.chain(stems) {
            numbers.entry(name.to_owned()).or_insert(number);
        }
        Ok(Atlas(Rc::new(Parts { slices: slices.collect(), frames, numbers, animations })))
    }
}

//! Sprite animations and their playback.

use std::rc::Rc;

use cna_llgl::anyhow::{Context, Result, ensure};

use super::Frame;
use crate::timeline::{Timeline, microseconds};

/// A sequence of frames, each with its own duration.
///
/// It has no playback state, so any number of sprites can share it. Clones are cheap.
#[derive(Clone, Debug)]
#[must_use]
#[doc(alias("AnimatedSprite", "flipbook"))]
pub struct Animation {
    cycle: Rc<(Vec<Frame>, Timeline)>,
    /// The number of frames to play before stopping on the last of them. `None` loops.
    length: Option<usize>,
}

impl Animation {
    /// Creates a looping animation with a constant frame rate.
    ///
    /// # Errors
    ///
    /// If there are no frames, or the rate is not from 0.001 to 100,000.
    pub fn new(frames: impl IntoIterator<Item = Frame>, frames_per_second: f32) -> Result<Self> {
        ensure!(
            (1e-3..=1e5).contains(&frames_per_second),
            "a rate of {frames_per_second} frames a second is outside the range 0.001 to 100000"
        );
        let seconds = frames_per_second.recip();
        Self::of(frames.into_iter().map(|frame| Frame { seconds, ..frame }).collect(), None)
    }

    pub(crate) fn of(frames: Vec<Frame>, length: Option<usize>) -> Result<Self> {
        let timeline = Timeline::new(frames.iter().map(Frame::duration));
        let timeline = timeline.context("an animation needs at least one frame")?;
        Ok(Self { cycle: Rc::new((frames, timeline)), length })
    }

    /// Sets whether the animation loops, or plays once and stays on its last frame.
    ///
    /// An Aseprite tag loops unless it has a repeat count.
    pub fn with_looping(self, is_looping: bool) -> Self {
        Self { length: (!is_looping).then_some(self.frames().len()), ..self }
    }

    /// Whether the animation loops for ever.
    pub fn is_looping(&self) -> bool {
        self.length.is_none()
    }

    /// The frames of one loop, in playback order.
    pub fn frames(&self) -> &[Frame] {
        &self.cycle.0
    }

    fn end(&self) -> u64 {
        self.cycle.1.length_of(self.length.unwrap_or(self.frames().len()))
    }

    /// The total duration in seconds, or the duration of one loop if the animation loops.
    pub fn duration(&self) -> f32 {
        (self.end() as f64 / 1e6) as f32
    }

    fn is_finished(&self, time: u64) -> bool {
        self.length.is_some() && time >= self.end()
    }

    fn index(&self, time: u64) -> usize {
        match self.length {
            Some(length) if self.is_finished(time) => (length - 1) % self.frames().len(),
            _ => self.cycle.1.index_at(time),
        }
    }

    /// Returns the frame to show at a time in seconds from the start. A negative time returns the first frame.
    pub fn frame_at(&self, seconds: f32) -> &Frame {
        &self.frames()[self.index(microseconds(seconds.into()))]
    }
}

/// Two animations are equal if one is a clone of the other, with the same looping.
impl PartialEq for Animation {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.cycle, &other.cycle) && self.length == other.length
    }
}

/// Plays an [`Animation`]: the playback state of one animated sprite.
#[derive(Clone, Debug)]
pub struct Animator {
    animation: Animation,
    seconds: f64,
}

impl Animator {
    /// Creates an animator at an animation's first frame.
    pub fn new(animation: &Animation) -> Self {
        Self { animation: animation.clone(), seconds: 0.0 }
    }

    /// Switches to the start of another animation.
    ///
    /// If that animation is already playing, it continues, so this can be called in every update.
    pub fn play(&mut self, animation: &Animation) {
        if self.animation != *animation {
            *self = Self::new(animation);
        }
    }

    /// Rewinds to the first frame.
    pub fn restart(&mut self) {
        self.seconds = 0.0;
    }

    /// Advances playback by `seconds`. Scale the value to change the speed.
    ///
    /// # Errors
    ///
    /// If `seconds` is negative or not finite.
    pub fn update(&mut self, seconds: f32) -> Result<()> {
        ensure!(
            seconds.is_finite() && seconds >= 0.0,
            "a time step of {seconds} seconds is negative or not finite"
        );
        self.seconds += f64::from(seconds);
        Ok(())
    }

    /// The current frame.
    pub fn frame(&self) -> &Frame {
        &self.animation.frames()[self.frame_index()]
    }

    /// The current frame's index in [`Animation::frames`], for timing events such as a footstep or a hit.
    pub fn frame_index(&self) -> usize {
        self.animation.index(microseconds(self.seconds))
    }

    /// Whether a non-looping animation has played to the end of its last frame.
    pub fn is_finished(&self) -> bool {
        self.animation.is_finished(microseconds(self.seconds))
    }
}

//! `AnimationPlayer`: clip playback with cross-fades.

use std::sync::Arc;

use super::clip::AnimationClip;
use super::fade::Fade;
use super::handle::Model;
use super::pose::Pose;
use crate::error::{Result, ensure};

/// Plays one character's animation clips, and cross-fades between them.
///
/// ```no_run
/// # use cna_llgl::{GraphicsDevice, Model, ModelEffect, model::AnimationPlayer};
/// # fn example(device: &mut GraphicsDevice, fox: &Model, is_running: bool) -> cna_llgl::Result<()> {
/// # let (effect, elapsed_seconds) = (ModelEffect::default(), 0.016);
/// let mut player = AnimationPlayer::new(fox);
///
/// // Each frame:
/// player.play(fox.clip(if is_running { "Run" } else { "Walk" })?, 0.25)?;
/// player.advance(elapsed_seconds)?;
/// fox.draw(device, player.pose(), &effect)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct AnimationPlayer {
    pose: Pose,
    current: Option<Playing>,
    /// The pose that is fading out. It is frozen unless `fading_clip` animates it.
    fading_pose: Pose,
    fading_clip: Option<Playing>,
    fade: Fade,
    speed: f32,
}

#[derive(Clone, Debug)]
struct Playing {
    clip: AnimationClip,
    seconds: f32,
    loops: bool,
}

impl Playing {
    fn advance(&mut self, seconds: f32, pose: &mut Pose) -> Result<()> {
        let time = self.seconds + seconds;
        self.seconds =
            if self.loops { self.clip.looped(time) } else { time.clamp(0.0, self.clip.duration()) };
        pose.sample(&self.clip, self.seconds)
    }
}

impl AnimationPlayer {
    /// A player in the rest pose, with no clip.
    pub fn new(model: &Model) -> Self {
        let (pose, fading_pose) = (model.rest_pose(), model.rest_pose());
        let (current, fading_clip) = (None, None);
        Self { pose, current, fading_pose, fading_clip, fade: Fade::default(), speed: 1.0 }
    }

    /// Cross-fades to a looping clip. If that clip is already looping it continues, so this can be called every frame.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the clip is another model's, or
    /// the fade is negative or not finite.
    pub fn play(&mut self, clip: &AnimationClip, fade_seconds: f32) -> Result<()> {
        self.start(clip, fade_seconds, true)
    }

    /// Cross-fades to a clip that plays once and then stays at its last pose. It restarts on every call, from the
    /// end if the speed is negative.
    ///
    /// # Errors
    ///
    /// As for [`play`](Self::play).
    pub fn play_once(&mut self, clip: &AnimationClip, fade_seconds: f32) -> Result<()> {
        self.start(clip, fade_seconds, false)
    }

    fn start(&mut self, clip: &AnimationClip, fade_seconds: f32, loops: bool) -> Result<()> {
        self.pose.check_rig(&clip.0.rig, "the clip and the player")?;
        check_seconds("fade", fade_seconds)?;
        if loops
            && self
                .current
                .as_ref()
                .is_some_and(|now| now.loops && Arc::ptr_eq(&now.clip.0, &clip.0))
        {
            return Ok(());
        }
        let seconds = if self.speed < 0.0 && !loops { clip.duration() } else { 0.0 };
        let last = self.current.replace(Playing { clip: clip.clone(), seconds, loops });
        // If a fade is in progress, its blended pose is frozen and faded out, to avoid a pop.
        self.fading_clip = last.filter(|_| self.fade.seconds_left == 0.0);
        self.fading_pose.clone_from(&self.pose);
        self.fade.start(fade_seconds);
        self.advance(0.0)
    }

    /// Advances playback by `seconds`, and updates the pose.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `seconds` is negative or not finite.
    pub fn advance(&mut self, seconds: f32) -> Result<()> {
        check_seconds("time step", seconds)?;
        let Some(current) = &mut self.current else { return Ok(()) };
        let step = (seconds * self.speed).clamp(-1e30, 1e30);
        current.advance(step, &mut self.pose)?;
        self.fade.seconds_left = (self.fade.seconds_left - seconds).max(0.0);
        if self.fade.seconds_left == 0.0 {
            return Ok(());
        }
        if let Some(fading) = &mut self.fading_clip {
            fading.advance(step, &mut self.fading_pose)?;
        }
        self.fade.apply(&mut self.pose, &self.fading_pose)
    }

    /// The current pose.
    pub fn pose(&self) -> &Pose {
        &self.pose
    }

    /// The current pose, to rotate a head or add a layer. The next [`advance`](Self::advance) overwrites it if a
    /// clip is playing.
    pub fn pose_mut(&mut self) -> &mut Pose {
        &mut self.pose
    }

    /// The clip that was started last.
    pub fn clip(&self) -> Option<&AnimationClip> {
        self.current.as_ref().map(|current| &current.clip)
    }

    /// The playback position in the current clip, in seconds.
    pub fn time(&self) -> f32 {
        self.current.as_ref().map_or(0.0, |current| current.seconds)
    }

    /// Seeks within the current clip, for instance so that a crowd does not walk in step.
    ///
    /// # Errors
    ///
    /// - [`InvalidArgument`](crate::ErrorKind::InvalidArgument) as for [`advance`](Self::advance).
    /// - [`InvalidOperation`](crate::ErrorKind::InvalidOperation) if no clip has been started.
    pub fn set_time(&mut self, seconds: f32) -> Result<()> {
        check_seconds("time", seconds)?;
        ensure!(self.current.is_some(), InvalidOperation, "the player has no clip; play one first");
        self.current.iter_mut().for_each(|current| current.seconds = seconds);
        self.advance(0.0)
    }

    /// Whether a clip started by [`play_once`](Self::play_once) has reached its end.
    pub fn is_finished(&self) -> bool {
        self.current.as_ref().is_some_and(|Playing { clip, seconds, loops }| {
            !loops && *seconds == if self.speed < 0.0 { 0.0 } else { clip.duration() }
        })
    }

    /// The playback speed; 1 by default. It does not affect the length of a cross-fade.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// Sets the playback speed. 0 pauses, and a negative speed plays backwards.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) unless it is finite.
    pub fn set_speed(&mut self, speed: f32) -> Result<()> {
        ensure!(speed.is_finite(), InvalidArgument, "a speed of {speed} is not finite");
        self.speed = speed;
        Ok(())
    }
}

fn check_seconds(what: &str, seconds: f32) -> Result<()> {
    let fits = (0.0..f32::INFINITY).contains(&seconds);
    ensure!(fits, InvalidArgument, "a {what} of {seconds} seconds must be finite and at least 0");
    Ok(())
}

//! Positional audio: distance attenuation, panning and the Doppler effect.

use glam::{DVec3, Mat4, Vec3};

use crate::error::{Result, ensure};

/// In metres per second, as in XNA.
const SPEED_OF_SOUND: f64 = 343.5;
/// The Doppler effect shifts the pitch by at most an octave.
const MAX_DOPPLER: f64 = 2.0;

/// The position and orientation from which 3D sound is heard, usually the camera's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AudioListener {
    /// The position in world space.
    pub position: Vec3,
    /// The direction that the listener faces; −Z by default. It need not be normalised.
    pub forward: Vec3,
    /// The listener's up direction; +Y by default. It must not be parallel to `forward`.
    pub up: Vec3,
    /// The velocity in units per second, used only for the Doppler effect; zero by default.
    pub velocity: Vec3,
}

impl AudioListener {
    /// Creates a stationary listener at `position` that faces −Z.
    pub const fn at(position: Vec3) -> Self {
        Self { position, forward: Vec3::NEG_Z, up: Vec3::Y, velocity: Vec3::ZERO }
    }

    /// Creates a stationary listener with the position and orientation of a view matrix's camera.
    pub fn from_view(view: Mat4) -> Self {
        let eye = view.inverse();
        Self {
            forward: -eye.z_axis.truncate(),
            up: eye.y_axis.truncate(),
            ..Self::at(eye.w_axis.truncate())
        }
    }
}

impl Default for AudioListener {
    fn default() -> Self {
        Self::at(Vec3::ZERO)
    }
}

/// An omnidirectional source of sound in 3D.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AudioEmitter {
    /// The position in world space.
    pub position: Vec3,
    /// The velocity in units per second, used only for the Doppler effect; zero by default.
    pub velocity: Vec3,
    /// Multiplies [`Audio::doppler_scale`](super::Audio::doppler_scale); 1 by default.
    pub doppler_scale: f32,
}

impl AudioEmitter {
    /// Creates a stationary emitter at `position`.
    pub const fn at(position: Vec3) -> Self {
        Self { position, velocity: Vec3::ZERO, doppler_scale: 1.0 }
    }
}

impl Default for AudioEmitter {
    fn default() -> Self {
        Self::at(Vec3::ZERO)
    }
}

pub(super) fn check_doppler_scale(scale: f32) -> Result<()> {
    ensure!(
        scale >= 0.0 && scale.is_finite(),
        OutOfRange,
        "a Doppler scale of {scale} is invalid; it must be finite and at least 0"
    );
    Ok(())
}

#[derive(Clone, Copy)]
pub(super) struct Scales {
    pub distance: f32,
    pub doppler: f32,
}

/// An emitter relative to a listener. It uses `f64`, so that no finite input overflows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Spatial {
    distance: f64,
    pan: f32,
    /// The speeds of the listener and of the emitter towards each other.
    closing_speeds: [f64; 2],
}

impl Spatial {
    pub fn new(listener: &AudioListener, emitter: &AudioEmitter) -> Result<Self> {
        let AudioListener { position, forward, up, velocity } = *listener;
        let vectors = [position, forward, up, velocity, emitter.position, emitter.velocity];
        ensure!(
            vectors.iter().all(|vector| vector.is_finite()),
            InvalidArgument,
            "{listener:?} and {emitter:?} must be finite"
        );
        check_doppler_scale(emitter.doppler_scale)?;
        let right = forward.as_dvec3().cross(up.as_dvec3()).normalize_or_zero();
        ensure!(
            right != DVec3::ZERO,
            InvalidArgument,
            "a listener's forward {forward} and up {up} are zero or parallel"
        );
        let (direction, distance) =
            (emitter.position.as_dvec3() - position.as_dvec3()).normalize_and_length();
        let direction = if distance > 0.0 { direction } else { DVec3::ZERO };
        let along =
            |velocity: Vec3| velocity.as_dvec3().dot(direction) * f64::from(emitter.doppler_scale);
        Ok(Self {
            distance,
            pan: right.dot(direction) as f32,
            closing_speeds: [along(velocity), -along(emitter.velocity)],
        })
    }

    /// Returns the gain, the pan and the Doppler factor on the playback speed.
    pub fn gain_pan_doppler(self, scales: Scales) -> (f32, f32, f32) {
        let reach = self.distance / f64::from(scales.distance);
        let [listener, emitter] =
            self.closing_speeds.map(|speed| speed * f64::from(scales.doppler));
        let doppler = (SPEED_OF_SOUND + listener) / (SPEED_OF_SOUND - emitter).max(1e-3);
        // Close to the listener the pan eases to the centre, so that a sound passing through does not jump sides.
        let pan = self.pan.clamp(-1.0, 1.0) * reach.min(1.0) as f32;
        (reach.max(1.0).recip() as f32, pan, doppler.clamp(1.0 / MAX_DOPPLER, MAX_DOPPLER) as f32)
    }
}

//! How a sound in a 3D world is heard.

use glam::{DVec3, Mat4, Vec3};

use crate::error::{Result, ensure};

/// In metres a second, as in XNA.
const SPEED_OF_SOUND: f64 = 343.5;
/// The Doppler effect moves a sound by at most an octave.
const MAX_DOPPLER: f64 = 2.0;

/// The ears, which are usually where the camera is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AudioListener {
    /// Where it is.
    pub position: Vec3,
    /// The way that it faces; −Z by default. Its length does not matter.
    pub forward: Vec3,
    /// The top of its head; +Y by default. It must not be parallel to `forward`.
    pub up: Vec3,
    /// For the Doppler effect only; zero by default.
    pub velocity: Vec3,
}

impl AudioListener {
    /// A listener at rest that faces −Z.
    pub const fn at(position: Vec3) -> Self {
        Self { position, forward: Vec3::NEG_Z, up: Vec3::Y, velocity: Vec3::ZERO }
    }

    /// A listener at rest where the camera of a view matrix is, and turned as that is.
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

/// Where a sound comes from. It sounds alike in all directions.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AudioEmitter {
    /// Where it is.
    pub position: Vec3,
    /// For the Doppler effect only; zero by default.
    pub velocity: Vec3,
    /// Multiplies [`Audio::doppler_scale`](super::Audio::doppler_scale); 1 by default.
    pub doppler_scale: f32,
}

impl AudioEmitter {
    /// An emitter at rest.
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
        "a Doppler scale of {scale} is not finite and at least 0"
    );
    Ok(())
}

#[derive(Clone, Copy)]
pub(super) struct Scales {
    pub distance: f32,
    pub doppler: f32,
}

/// An emitter as seen from a listener. It has doubles, in which no finite input overflows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Spatial {
    distance: f64,
    pan: f32,
    /// How fast the listener, and the emitter, move towards the other.
    closing: [f64; 2],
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
            closing: [along(velocity), -along(emitter.velocity)],
        })
    }

    /// The gain, the pan, and what the speed is multiplied by.
    pub fn heard(self, scales: Scales) -> (f32, f32, f32) {
        let reach = self.distance / f64::from(scales.distance);
        let [listener, emitter] = self.closing.map(|speed| speed * f64::from(scales.doppler));
        let doppler = (SPEED_OF_SOUND + listener) / (SPEED_OF_SOUND - emitter).max(1e-3);
        // Close by, the pan eases to the middle, so that a sound that passes through does not jump.
        let pan = self.pan.clamp(-1.0, 1.0) * reach.min(1.0) as f32;
        (reach.max(1.0).recip() as f32, pan, doppler.clamp(1.0 / MAX_DOPPLER, MAX_DOPPLER) as f32)
    }
}

//! Particles as sprites and as billboards.

use cna_llgl::anyhow::{Result, ensure};
use cna_llgl::glam::{Vec2, Vec3, Vec4};
use cna_llgl::scene::{Billboard, BillboardMaterial, ModelBatch};
use cna_llgl::{Color, Sprite, SpriteBatch};

use super::{Emitter, Particle, ParticleSystem, Space};
use crate::atlas::Frame;

const STEPS: usize = 1024;

/// The emitter's gradients, baked into a table so that a particle costs one look-up.
pub(super) struct GradientTable(Vec<GradientSample>);

#[derive(Clone, Copy)]
struct GradientSample {
    scale: f32,
    opacity: f32,
    color: Color,
    /// Premultiplied by the opacity. Its alpha is 0 for additive particles.
    sprite_color: Color,
}

impl GradientTable {
    pub fn new<V: Space>(emitter: &Emitter<V>) -> Self {
        let gradients = (0..=STEPS).map(|step| {
            let life = step as f32 / STEPS as f32;
            let (color, opacity) = (emitter.color.at(life), emitter.opacity.at(life));
            let faded = Vec4::from(color) * opacity;
            let sprite_color = if emitter.is_additive { faded.with_w(0.0) } else { faded }.into();
            GradientSample { scale: emitter.scale.at(life), opacity, color, sprite_color }
        });
        Self(gradients.collect())
    }

    #[inline]
    fn at(&self, life: f32) -> GradientSample {
        self.0[(life * STEPS as f32 + 0.5) as u32 as usize]
    }
}

impl<V> Particle<V> {
    #[inline]
    fn frame<'a>(&self, frames: &'a [Frame]) -> &'a Frame {
        &frames[((self.life * frames.len() as f32) as u32 as usize).min(frames.len() - 1)]
    }
}

/// The centre of the untrimmed image, in texels from the source's top left.
#[inline]
fn origin_of(frame: &Frame) -> Vec2 {
    frame.size.as_vec2() / 2.0 - frame.offset.as_vec2()
}

fn check_frames(frames: &[Frame]) -> Result<()> {
    ensure!(!frames.is_empty(), "drawing particles needs at least one frame");
    Ok(())
}

impl ParticleSystem<Vec2> {
    /// Draws each particle as a sprite of `frame`, centred on its position, oldest first.
    ///
    /// `Frame::from` makes a frame of a whole texture.
    ///
    /// # Errors
    ///
    /// Any error of `SpriteBatch::draw`.
    pub fn draw(&self, batch: &mut SpriteBatch<'_>, frame: &Frame) -> Result<()> {
        self.draw_run(batch, frame, &self.particles)
    }

    /// Draws the particles as a flipbook: each plays through `frames` once over its lifetime.
    ///
    /// # Errors
    ///
    /// If `frames` is empty, and any error of `SpriteBatch::draw`.
    pub fn draw_animated(&self, batch: &mut SpriteBatch<'_>, frames: &[Frame]) -> Result<()> {
        check_frames(frames)?;
        let mut runs =
            self.particles.chunk_by(|a, b| std::ptr::eq(a.frame(frames), b.frame(frames)));
        runs.try_for_each(|run| self.draw_run(batch, run[0].frame(frames), run))
    }

    fn draw_run(
        &self,
        batch: &mut SpriteBatch<'_>,
        frame: &Frame,
        particles: &[Particle<Vec2>],
    ) -> Result<()> {
        let (origin, per_texel) = (origin_of(frame), frame.size().recip());
        let (stretch, source) = (self.emitter.stretch, frame.source);
        let sprite = |particle: &Particle<Vec2>, longer: f32| {
            let sample = self.gradients.at(particle.life);
            Sprite::at(particle.position)
                .with_source(source)
                .with_origin(origin)
                .with_scale(particle.size * sample.scale * per_texel.x + Vec2::Y * longer)
                .with_color(sample.sprite_color)
        };
        if stretch > 0.0 {
            let sprites = particles.iter().map(|particle @ Particle { velocity, .. }| {
                let sprite = sprite(particle, velocity.length() * stretch * per_texel.y);
                sprite.with_rotation(velocity.perp().to_angle())
            });
            batch.draw_all(&frame.texture, sprites)?;
        } else {
            let sprites = particles.iter().map(|own| sprite(own, 0.0).with_rotation(own.rotation));
            batch.draw_all(&frame.texture, sprites)?;
        }
        Ok(())
    }
}

impl ParticleSystem<Vec3> {
    /// Draws each particle as an unlit billboard of `frame`, centred on its position.
    ///
    /// # Errors
    ///
    /// Any error of `ModelBatch::draw_billboards`.
    pub fn draw(&self, batch: &mut ModelBatch<'_>, frame: &Frame) -> Result<()> {
        self.draw_animated(batch, std::slice::from_ref(frame), |material| material)
    }

    /// Draws the particles as a flipbook: each plays through `frames` once over its lifetime.
    ///
    /// `material` can add lighting, softness or intensity.
    ///
    /// # Errors
    ///
    /// If `frames` is empty, and any error of `ModelBatch::draw_billboards`.
    pub fn draw_animated(
        &self,
        batch: &mut ModelBatch<'_>,
        frames: &[Frame],
        material: impl Fn(BillboardMaterial) -> BillboardMaterial,
    ) -> Result<()> {
        check_frames(frames)?;
        let Emitter { stretch, is_additive, .. } = self.emitter;
        // Trimming gives each frame its own origin, so each needs its own material. The batch sorts them together.
        for frame in frames {
            let texels = frame.source.size().as_vec2();
            let plain = BillboardMaterial::new(&frame.texture).with_additive(is_additive);
            let material = material(plain.with_origin(origin_of(frame) / texels));
            let shape = texels / frame.size().x;
            let shows_it =
                |own: &&Particle<Vec3>| frames.len() == 1 || std::ptr::eq(own.frame(frames), frame);
            let own = self.particles.iter().filter(shows_it);
            let billboards = own.map(|particle| {
                let sample = self.gradients.at(particle.life);
                let billboard =
                    Billboard::new(particle.position, shape * particle.size * sample.scale)
                        .with_source(frame.source)
                        .with_color(sample.color)
                        .with_opacity(sample.opacity);
                if stretch > 0.0 {
                    billboard.with_stretch(particle.velocity * stretch)
                } else {
                    billboard.with_rotation(particle.rotation)
                }
            });
            batch.draw_billboards(&material, billboards)?;
        }
        Ok(())
    }
}

//! The scene renderer's resources and scratch memory, which the device keeps between frames.

use std::time::{Duration, Instant, SystemTime};

use glam::{UVec2, Vec3, Vec4};

use super::atlas::Atlas;
use super::backdrop::Backdrops;
use super::billboards::Billboards;
use super::caster_history::CasterHistory;
use super::decals::Decals;
use super::depth::SceneDepths;
use super::drawn_sets::DrawnSets;
use super::environment::Environment;
use super::fullscreen::{FullscreenPass, FullscreenShader};
use super::lights::Lights;
use super::lod::LodViews;
use super::occlusion::OcclusionTargets;
use super::painter::DrawLists;
use super::queue::{Checkpoint, Queue};
use super::rows::{Programs, Rows};
use super::shadow_pass::ShadowCasters;
use super::shadows::Shadows;
use super::sorting::Sorting;
use crate::error::Result;
use crate::graphics::{
    DataTexture, GraphicsDevice, HighWaterMark, RenderTarget2D, RenderTargetOptions, Scratch,
    SurfaceFormat, Texture2D, TextureOptions,
};

/// How many sizes of a target are cached, so that a split screen does not recreate them every frame.
const KEPT_SIZES: usize = 4;

/// The lists whose length is proportional to the queue's.
#[derive(Default)]
pub(super) struct FrameLists {
    pub history: CasterHistory,
    pub casters: ShadowCasters,
    pub rows: Rows,
    pub draws: DrawLists,
    pub sorting: Sorting,
    pub table: DataTexture,
}

#[derive(Default)]
pub(super) struct SceneCache {
    pub queue: Queue,
    /// The sets drawn in this batch, which the shadow pass queries for casters.
    pub sets: DrawnSets,
    pub billboards: Billboards,
    pub decals: Decals,
    pub lod_views: LodViews,
    pub depths: SceneDepths,
    pub occlusion: SizeCache<OcclusionTargets>,
    pub lights: Lights,
    pub shadows: Shadows,
    pub atlas: Atlas,
    pub frame: FrameLists,
    pub programs: Programs,
    pub backdrops: Backdrops,
    pub bloom: SizeCache<Vec<RenderTarget2D>>,
    /// `Finish`'s HDR targets. Few are kept, since they are large and a window resize goes through many sizes.
    pub light: SizeCache<RenderTarget2D, (UVec2, RenderTargetOptions), 2>,
    /// The tone-mapped image before and after FXAA.
    pub encoded: SizeCache<RenderTarget2D, (UVec2, u8)>,
    /// The built-in environment, and a black one.
    environments: [Option<Environment>; 2],
    brdf_lut: Option<Texture2D>,
    queue_bytes: HighWaterMark,
}

impl SceneCache {
    pub fn take(device: &mut GraphicsDevice) -> Box<Self> {
        device.take_scratch()
    }

    pub fn put_back(mut self: Box<Self>, device: &mut GraphicsDevice) {
        self.queue_bytes.record(self.bytes()[0]);
        self.billboards.clear();
        self.decals.clear();
        self.queue.roll_back(Checkpoint::default());
        self.sets.clear();
        self.lights.truncate(0);
        self.frame.rows.clear();
        device.keep_scratch(self);
    }

    /// The used bytes and the capacity of the largest lists.
    fn bytes(&self) -> [usize; 2] {
        [0, 1].map(|kind| self.queue.bytes()[kind] + self.billboards.bytes()[kind])
    }

    /// The built-in environment, or a black one if `is_dark`, which avoids prefiltering.
    pub fn environment(
        &mut self,
        device: &mut GraphicsDevice,
        is_dark: bool,
    ) -> Result<Environment> {
        Ok(match &mut self.environments[usize::from(is_dark)] {
            Some(known) => known.clone(),
            place if is_dark => place.insert(Environment::uniform(device, Vec3::ZERO)?).clone(),
            place => place.insert(Environment::built_in(device)?).clone(),
        })
    }

    /// The texture for `cna_BrdfLut`. It is copied out of its render target, as a sky is, to survive a system suspend.
    pub fn brdf_lut(&mut self, device: &mut GraphicsDevice) -> Result<Texture2D> {
        if let Some(known) = &self.brdf_lut {
            return Ok(known.clone());
        }
        let options = RenderTargetOptions::new().with_format(SurfaceFormat::Rgba64);
        let target = RenderTarget2D::new(device, 64, 64, options)?;
        device.internal_pass(&target, |device| {
            FullscreenPass::new(FullscreenShader::BRDF_LUT, Vec4::ZERO).draw(device)
        })?;
        let texels: Vec<[u16; 4]> = target.data(device)?;
        let copy =
            Texture2D::empty(device, 64, 64, TextureOptions::new().with_format(target.format()))?;
        copy.set_data(device, &texels)?;
        Ok(self.brdf_lut.insert(copy).clone())
    }
}

impl Scratch for SceneCache {
    fn turn_frame(&mut self) {
        self.shadows.cascades.turn_frame();
    }

    fn trim(&mut self) {
        if self.queue_bytes.is_far_below(self.bytes()[1]) {
            (self.queue, self.sets, self.billboards, self.frame, self.lights) = Default::default();
        }
        self.atlas.trim();
        self.backdrops.trim();
        self.bloom.trim();
        self.light.trim();
        self.encoded.trim();
        self.occlusion.trim();
        self.depths.trim();
        self.decals.trim();
    }
}

/// Detects a system suspend, during which only the wall clock runs. NVIDIA's Linux driver loses the contents of
/// render targets in one.
#[derive(Default)]
pub(super) struct SuspendDetector(Option<(Instant, SystemTime)>);

impl SuspendDetector {
    /// Whether the system has been suspended since the last call.
    pub fn was_suspended(&mut self) -> bool {
        let (now, date) = (Instant::now(), SystemTime::now());
        self.0.replace((now, date)).is_some_and(|(then, earlier)| {
            date.duration_since(earlier)
                .is_ok_and(|passed| passed > now - then + Duration::from_secs(1))
        })
    }
}

/// An LRU cache of resources by viewport size. Each entry records whether it has been used since the last trim.
pub(super) struct SizeCache<T, K = UVec2, const KEPT: usize = KEPT_SIZES>(Vec<(K, T, bool)>);

impl<T, K, const KEPT: usize> Default for SizeCache<T, K, KEPT> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T, K: PartialEq, const KEPT: usize> SizeCache<T, K, KEPT> {
    pub fn get(&mut self, size: K, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        let entry = match self.0.iter().position(|entry| entry.0 == size) {
            Some(index) => self.0.remove(index),
            None => (size, make()?, true),
        };
        self.0.truncate(KEPT - 1);
        self.0.insert(0, entry);
        self.0[0].2 = true;
        Ok(&self.0[0].1)
    }

    /// Drops the entries that were not used since the last trim, and returns whether there were any.
    pub fn trim(&mut self) -> bool {
        let count = self.0.len();
        self.0.retain_mut(|entry| std::mem::take(&mut entry.2));
        self.0.len() < count
    }
}

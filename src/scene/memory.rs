//! What a device keeps for scenes from frame to frame.

use std::rc::Rc;

use foldhash::HashMap;
use glam::{UVec2, Vec3, Vec4};

use super::environment::Environment;
use super::lights::Lights;
use super::passes::Order;
use super::programs::Variant;
use super::queue::Queue;
use super::screen::{Job, Screen};
use super::shadows::Shadows;
use crate::error::Result;
use crate::graphics::{
    GraphicsDevice, Program, RenderTarget2D, RenderTargetOptions, SurfaceFormat, Table,
};

/// Targets of this many sizes are kept, so that split screens do not make them anew in each frame.
const KEPT_SIZES: usize = 4;

#[derive(Default)]
pub(super) struct Memory {
    pub queue: Queue,
    pub lights: Lights,
    pub shadows: Shadows,
    pub order: Order,
    pub table: Table,
    pub programs: HashMap<Variant, Rc<Program>>,
    pub behind: BySize<RenderTarget2D>,
    pub bloom: BySize<Vec<RenderTarget2D>>,
    /// These are large, and a window that is being dragged goes through many sizes. The key has the
    /// samples too.
    pub light: BySize<RenderTarget2D, (UVec2, u32), 2>,
    /// The built-in one, and a black one.
    environments: [Option<Environment>; 2],
    integrals: Option<RenderTarget2D>,
}

impl Memory {
    pub fn take(device: &mut GraphicsDevice) -> Box<Self> {
        device.scene_memory.take().and_then(|memory| memory.downcast().ok()).unwrap_or_default()
    }

    pub fn put_back(mut self: Box<Self>, device: &mut GraphicsDevice) {
        self.queue.clear();
        self.lights.truncate(0);
        self.order.clear();
        device.scene_memory = Some(self);
    }

    /// The built-in one is not made for a scene that gives it no strength.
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

    /// What `cna_Integrals` holds.
    pub fn integrals(&mut self, device: &mut GraphicsDevice) -> Result<RenderTarget2D> {
        if let Some(known) = &self.integrals {
            return Ok(known.clone());
        }
        let options = RenderTargetOptions::new().with_format(SurfaceFormat::Rgba64);
        let target = RenderTarget2D::new(device, 64, 64, options)?;
        device.aside(&target, |device| Screen::new(Job::INTEGRALS, Vec4::ZERO).draw(device))?;
        Ok(self.integrals.insert(target).clone())
    }
}

/// What has been made for the last few sizes of picture.
pub(super) struct BySize<T, K = UVec2, const KEPT: usize = KEPT_SIZES>(Vec<(K, T)>);

impl<T, K, const KEPT: usize> Default for BySize<T, K, KEPT> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T, K: PartialEq, const KEPT: usize> BySize<T, K, KEPT> {
    pub fn get(&mut self, size: K, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        let entry = match self.0.iter().position(|entry| entry.0 == size) {
            Some(index) => self.0.remove(index),
            None => (size, make()?),
        };
        self.0.truncate(KEPT - 1);
        self.0.insert(0, entry);
        Ok(&self.0[0].1)
    }
}

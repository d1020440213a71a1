//! The back buffer's storage: the window's own framebuffer, or textures for an off-screen device.
//!
//! OpenGL does not guarantee the pixels of a window that is not shown, and a headless context has no default
//! framebuffer.

use std::rc::Rc;

use glam::UVec2;

use super::GraphicsDevice;
use crate::descriptor::{Extent2D, Format, TextureDescriptor, TextureType, closest_sample_count};
use crate::driver::{Attachment, Driver, Id, TargetDescriptor};
use crate::error::Result;
use crate::graphics::{Handle, Storage, SurfaceFormat};

pub(super) const COLOR: Format = Format::RGBA8UNorm;
pub(super) const DEPTH: Format = Format::D24UNormS8UInt;

/// An off-screen back buffer. Its textures store the bottom row first, as a window does, so that shaders and the
/// rasterizer behave the same on both.
pub(super) struct OffScreen {
    target: Handle,
    /// With multisampling, a second framebuffer; ending a pass on it resolves into `pixels`.
    resolving: Option<Handle>,
    pub pixels: Rc<Storage>,
    #[cfg_attr(not(feature = "gltf"), allow(dead_code))]
    pub depth: Rc<Storage>,
    _multisampled: Option<Rc<Storage>>,
}

impl OffScreen {
    /// The supported sample count that a request for `wanted` gets.
    pub fn samples(driver: &dyn Driver, wanted: u32) -> u32 {
        let (colors, depths) = (driver.sample_counts(COLOR), driver.sample_counts(DEPTH));
        closest_sample_count(colors.into_iter().filter(|count| depths.contains(count)), wanted)
    }

    pub fn new(device: &mut GraphicsDevice, size: UVec2) -> Result<Self> {
        let samples = device.samples();
        let describe = |format: Format, samples: u32| {
            let shape = if samples > 1 { TextureType::Texture2DMS } else { TextureType::Texture2D };
            let plain = TextureDescriptor::new(shape, format, [size.x, size.y, 1]);
            TextureDescriptor { samples, no_initial_data: true, ..plain }
        };
        describe(COLOR, samples).check_size(device.max_texture_size())?;
        let mut texture = |format: Format, samples: u32| {
            let seen_as =
                if format == DEPTH { SurfaceFormat::Single } else { SurfaceFormat::Color };
            Storage::new(device, describe(format, samples), seen_as)
        };
        let (pixels, depth) = (texture(COLOR, 1)?, texture(DEPTH, samples)?);
        let multisampled = (samples > 1).then(|| texture(COLOR, samples)).transpose()?;

        let whole =
            |texture: &Storage| vec![Attachment { texture: texture.handle.id(), array_layer: 0 }];
        let mut target = |resolves: Vec<Attachment>| {
            let descriptor = TargetDescriptor {
                size: Extent2D::new(size.x, size.y),
                colors: whole(multisampled.as_ref().unwrap_or(&pixels)),
                resolves,
                depth_stencil: Some(depth.handle.id()),
                bottom_up: true,
            };
            device.create(|driver| driver.create_render_target(&descriptor))
        };
        Ok(Self {
            target: target(Vec::new())?,
            resolving: (samples > 1).then(|| target(whole(&pixels))).transpose()?,
            pixels,
            depth,
            _multisampled: multisampled,
        })
    }

    /// Resolves the multisampled image into `pixels`. No pass may be open.
    pub fn resolve(&self, driver: &mut dyn Driver) -> Result<()> {
        let Some(resolving) = &self.resolving else { return Ok(()) };
        driver.begin_pass(Some(resolving.id()))?;
        driver.end_pass()
    }

    fn read(&self, driver: &mut dyn Driver, data: &mut [u8]) -> Result<()> {
        self.resolve(driver)?;
        let region = self.pixels.descriptor.region(0, 0);
        driver.read_texture(self.pixels.handle.id(), &region, data)?;
        crate::driver::flip_rows(data, region.extent[0] as usize * 4);
        Ok(())
    }
}

impl GraphicsDevice {
    /// The framebuffer for a pass on the back buffer; `None` is the window.
    pub(super) fn back_buffer_target(&self) -> Option<Id> {
        self.off_screen.as_ref().map(|buffers| buffers.target.id())
    }

    /// Resizes the back buffer, leaving its contents unspecified. On failure the old buffers are kept.
    pub(super) fn resize_back_buffer(&mut self, size: UVec2) -> Result<()> {
        self.end_pass()?;
        if self.off_screen.is_none() {
            return self.backlog.flushed()?.resize(Extent2D::new(size.x, size.y));
        }
        self.off_screen = Some(OffScreen::new(self, size)?);
        self.release_dropped()
    }

    /// Reads the whole back buffer as RGBA8, top row first.
    pub(super) fn read_back_buffer(&mut self, data: &mut [u8]) -> Result<()> {
        self.end_pass()?;
        match &self.off_screen {
            Some(buffers) => buffers.read(self.backlog.flushed()?, data),
            None => self.in_separate_pass(None, |driver| driver.read_back_buffer(data)),
        }
    }
}

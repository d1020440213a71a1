//! The bound target's colour and depth, as textures for internal passes to sample.

use glam::{IVec2, UVec2, Vec4};

use super::GraphicsDevice;
use super::back_buffer::{COLOR, DEPTH};
use super::draw::DIRECT3D9_SHIFT;
use crate::descriptor::{Format, TextureDescriptor, TextureRegion, TextureType};
use crate::error::Result;
use crate::graphics::{PixelCenter, Rectangle, Storage, SurfaceFormat, Texture2D};

/// A texture of the target's size. It can be read only in an [internal pass](GraphicsDevice::internal_pass), before
/// the next draw to the target. A depth image may be multisampled.
pub(crate) struct TargetImage {
    pub texture: Texture2D,
    pub is_bottom_up: bool,
}

/// Copies of colour and depth, for targets that are not 2D textures.
#[derive(Default)]
pub(crate) struct TargetCopies([Option<Texture2D>; 2]);

impl GraphicsDevice {
    /// The bound target's colour. Only `area` is guaranteed to be up to date.
    pub(crate) fn target_color(
        &mut self,
        area: Rectangle,
        copies: &mut TargetCopies,
    ) -> Result<TargetImage> {
        self.end_pass()?;
        let Some(target) = self.targets.first().cloned() else {
            let Some(buffers) = &self.off_screen else {
                return self.copy_window(COLOR, area, &mut copies.0[0]);
            };
            buffers.resolve(self.backlog.flushed()?)?;
            return Ok(TargetImage {
                texture: Texture2D(buffers.pixels.clone()),
                is_bottom_up: true,
            });
        };
        let (color, layer) = target.color();
        let mut texture = Texture2D(color.clone());
        if color.descriptor.texture_type != TextureType::Texture2D {
            texture = self.sized_copy((color.descriptor.format, color.format), &mut copies.0[0])?;
            let region = TextureRegion { array_layer: layer, ..self.region_of(area) };
            self.backlog.flushed()?.copy_texture(
                texture.0.handle.id(),
                color.handle.id(),
                &region,
            )?;
        }
        Ok(TargetImage { texture, is_bottom_up: false })
    }

    /// Like `target_color`, for depth. The target must have a depth buffer.
    pub(crate) fn target_depth(
        &mut self,
        area: Rectangle,
        copies: &mut TargetCopies,
    ) -> Result<TargetImage> {
        let (depth, is_bottom_up) = match (self.targets.first(), &self.off_screen) {
            (Some(target), _) => (target.depth().expect("the target has depth"), false),
            (None, Some(buffers)) => (&buffers.depth, true),
            (None, None) => return self.copy_window(DEPTH, area, &mut copies.0[1]),
        };
        Ok(TargetImage { texture: Texture2D(depth.clone()), is_bottom_up })
    }

    pub(crate) fn target_samples(&self) -> u32 {
        self.targets.first().map_or(self.samples(), |target| target.options().samples)
    }

    /// The target's pixels that the viewport touches.
    pub(crate) fn viewport_area(&self) -> Rectangle {
        let (start, size) = self.physical_viewport();
        let whole = self.canvas().physical.as_ivec2();
        let [start, end] = [start.floor(), (start + size).ceil()]
            .map(|at| at.as_ivec2().clamp(IVec2::ZERO, whole));
        Rectangle::new(start.x, start.y, end.x - start.x, end.y - start.y)
    }

    /// As [`pixel_grid`](Self::pixel_grid), for geometry that is drawn with the device's pixel centres.
    pub(crate) fn raster_grid(&self) -> Vec4 {
        let shift =
            if self.pixel_center() == PixelCenter::Direct3D9 { DIRECT3D9_SHIFT } else { 0.0 };
        self.pixel_grid() + (Vec4::Z + Vec4::W) * shift as f32
    }

    fn copy_window(
        &mut self,
        format: Format,
        area: Rectangle,
        copy: &mut Option<Texture2D>,
    ) -> Result<TargetImage> {
        let seen_as = if format.is_depth() { SurfaceFormat::Single } else { SurfaceFormat::Color };
        let (texture, region) = (self.sized_copy((format, seen_as), copy)?, self.region_of(area));
        let is_bottom_up = self.in_separate_pass(None, |driver| {
            driver.copy_back_buffer(texture.0.handle.id(), &region)
        })?;
        Ok(TargetImage { texture, is_bottom_up })
    }

    /// `area` clipped to the target, and at least one pixel.
    fn region_of(&self, area: Rectangle) -> TextureRegion {
        let whole = Rectangle::from_size(self.canvas().physical);
        let area = whole.intersection(area).unwrap_or(Rectangle::new(0, 0, 1, 1));
        let (offset, extent) =
            (area.position().as_uvec2().extend(0), area.size().as_uvec2().extend(1));
        TextureRegion { mip_level: 0, array_layer: 0, offset: offset.into(), extent: extent.into() }
    }

    fn sized_copy(
        &mut self,
        (format, seen_as): (Format, SurfaceFormat),
        copy: &mut Option<Texture2D>,
    ) -> Result<Texture2D> {
        let size: UVec2 = self.canvas().physical;
        let plain = TextureDescriptor::new(TextureType::Texture2D, format, size.extend(1).into());
        let descriptor = TextureDescriptor { no_initial_data: true, ..plain };
        match copy.as_ref().filter(|known| known.0.descriptor == descriptor) {
            Some(known) => Ok(known.clone()),
            None => Ok(copy.insert(Texture2D(Storage::new(self, descriptor, seen_as)?)).clone()),
        }
    }
}

//! The refraction source for a layer of glass: a linear copy of the target, with pixels in front of the glass masked.
//!
//! The copy covers only the screen region that the layer can sample, and has mipmaps for rough glass.
//! `shaders/scene/backdrop.glsl` draws it.

use glam::{DMat4, IVec2, Mat3A, UVec2, Vec2, Vec3A, Vec4, vec2, vec4};

use super::cache::SizeCache;
use super::camera::Camera;
use super::depth::{DepthScale, copy_depth, copy_size, depth_target, plain_target};
use super::fullscreen::{FullscreenPass, FullscreenShader, as_vector};
use super::queue::Drawn;
use super::settings::Settings;
use super::tone::LINEAR;
use super::transparency::Footprint;
use crate::error::Result;
use crate::graphics::{
    Clear, DepthFormat, DepthStencilState, GraphicsDevice, Rectangle, RenderTarget2D,
    RenderTargetArray, RenderTargetOptions, SamplerState, SurfaceFormat, TargetCopies, Viewport,
};

const MIN_TILE: u32 = 64;

/// The refraction inputs of a glass shader.
#[derive(Clone)]
pub(super) struct Backdrop {
    pub texture: RenderTargetArray,
    /// The values of `cna_BehindPlace` and `cna_BehindLevel`.
    pub place: Vec4,
    pub level: f32,
}

#[derive(Clone)]
struct Tile {
    /// The depth of the nearest glass.
    glass: RenderTarget2D,
    light: RenderTargetArray,
}

#[derive(Default)]
pub(super) struct Backdrops {
    copies: TargetCopies,
    /// The target's depth before the batch, and after its opaque surfaces.
    depths: [SizeCache<RenderTarget2D>; 2],
    /// Square tiles, and tiles that cover a whole viewport.
    tiles: SizeCache<Tile, TileKey, 12>,
    whole: SizeCache<Tile, TileKey>,
}

/// A tile's size, layer count and depth format.
type TileKey = (UVec2, u32, DepthFormat);

/// When a target's depth is captured.
#[derive(Clone, Copy)]
pub(super) enum Moment {
    BeforeBatch,
    AfterOpaque,
}

/// The screen region that a layer of glass can sample.
#[derive(Clone, Copy)]
pub(super) struct GlassRegion {
    footprint: Footprint,
    /// The glass's blur, as `cna_SeeThrough` computes it from roughness and index of refraction.
    blur: f32,
}

impl GlassRegion {
    pub fn new(settings: &Settings, Drawn { item, mesh, group }: Drawn<'_>) -> Self {
        let (material, to_clip) = (group.material(), settings.camera.view_projection.as_mat4());
        let footprint = |margin: f32| {
            Footprint::new(
                to_clip,
                item.aabb.center,
                Mat3A::from_diagonal((item.aabb.half + margin).into()),
            )
        };
        let nearest = footprint(0.0).nearest;
        if group.shader.is_some() {
            return Self { footprint: Footprint { nearest, ..Footprint::WHOLE }, blur: 0.0 };
        }
        // A skin's scale is not in the world matrix, so estimate it from the bounds.
        let (linear, size) = (item.instance.linear(), mesh.size.length());
        let stretch = Vec3A::from([0, 1, 2].map(|axis| linear.col(axis).length())).max_element();
        let stretch = stretch.max(2.0 * item.aabb.half.length() / size);
        let roughness =
            if material.specular_glossiness { 1.0 } else { material.roughness.clamp(0.0, 1.0) };
        Self {
            footprint: Footprint { nearest, ..footprint(material.thickness.abs() * stretch) },
            blur: roughness * (2.0 * material.ior - 2.0).clamp(0.0, 1.0),
        }
    }

    pub fn merged(self, other: Self) -> Self {
        Self { footprint: self.footprint.merged(other.footprint), blur: self.blur.max(other.blur) }
    }

    /// A square of the target that contains the region, or `None` if that would save nothing. It is aligned to the
    /// texels of the coarsest mip level that is sampled, so that the blur does not crawl as the glass moves.
    fn tile(&self, grid: Vec4, area: Rectangle) -> Option<Rectangle> {
        let level = (2.0 * grid.y.abs()).log2() - 10.0 * (1.0 - self.blur);
        let texel = level.ceil().max(1.0).exp2();
        let pixel = |at: Vec2| {
            at.clamp(Vec2::NEG_ONE, Vec2::ONE) * vec2(grid.x, grid.y) + vec2(grid.z, grid.w)
        };
        let [a, b] = [self.footprint.min, self.footprint.max].map(pixel);
        let start = ((a.min(b) / texel).floor() - 2.0) * texel;
        let side = (a.max(b) + 2.0 * texel - start).max_element().ceil().min(1e6) as u32;
        let (IVec2 { x, y }, side) =
            (start.as_ivec2(), side.max(MIN_TILE).next_power_of_two() as i32);
        (side < area.width.max(area.height) && side * side < area.width * area.height)
            .then(|| Rectangle::new(x, y, side, side))
    }
}

impl Backdrops {
    pub fn trim(&mut self) {
        if self.depths[Moment::AfterOpaque as usize].trim() {
            self.copies = TargetCopies::default();
        }
        self.depths[Moment::BeforeBatch as usize].trim();
        self.tiles.trim();
        self.whole.trim();
    }

    fn depth(&mut self, device: &mut GraphicsDevice, moment: Moment) -> Result<RenderTarget2D> {
        let size = copy_size(device);
        let make = || plain_target(device, size, SurfaceFormat::Single);
        self.depths[moment as usize].get(size, make).cloned()
    }

    pub fn capture_depth(
        &mut self,
        device: &mut GraphicsDevice,
        camera: &Camera,
        moment: Moment,
    ) -> Result<()> {
        let copy = self.depth(device, moment)?;
        copy_depth(device, &mut self.copies, DepthScale::signed(camera), &copy)
    }

    /// Copies the target's current contents. `draw_glass` draws the layer's depth, and receives the matrix from the
    /// camera's clip space to the copy's.
    pub fn make(
        &mut self,
        device: &mut GraphicsDevice,
        settings: &Settings,
        reach: GlassRegion,
        draw_glass: impl FnOnce(&mut GraphicsDevice, DMat4) -> Result<()>,
    ) -> Result<Backdrop> {
        let (area, grid, viewport) =
            (device.viewport_area(), device.raster_grid(), device.viewport());
        let is_tone_mapped = settings.tone != LINEAR;
        let square = reach.tile(grid, area);
        let bounds = square.unwrap_or(area);
        let (camera, has_float_depth) =
            (&settings.camera, device.target_formats().1 == DepthFormat::Depth32Float);
        let depth = if has_float_depth { DepthFormat::Depth32Float } else { DepthFormat::Depth24 };
        let key = (bounds.size().as_uvec2(), 1 + u32::from(is_tone_mapped), depth);
        let far = f32::from(!camera.is_reversed);
        let make = || Tile::new(device, key);
        let tile =
            if square.is_some() { self.tiles.get(key, make) } else { self.whole.get(key, make) }?
                .clone();

        let size = bounds.size().as_vec2();
        let (scale, offset) = (
            vec2(grid.x, grid.y) / size,
            (vec2(grid.z, grid.w) - bounds.position().as_vec2()) / size,
        );
        device.internal_pass(&tile.glass, |device| {
            device.clear_with(Clear::new().with_depth(far))?;
            device.set_depth_stencil_state(
                DepthStencilState::DEFAULT.with_depth_buffer_function(camera.depth_test()),
            )?;
            device.set_viewport(Viewport { bounds: tile.glass.bounds(), ..viewport })?;
            let flip = vec2(2.0, -2.0);
            let shift = DMat4::from_translation(((offset - 0.5) * flip).extend(0.0).as_dvec3());
            draw_glass(device, shift * DMat4::from_scale((scale * flip).extend(1.0).as_dvec3()))
        })?;

        let after = self.depth(device, Moment::AfterOpaque)?;
        let before =
            if is_tone_mapped { self.depth(device, Moment::BeforeBatch)? } else { after.clone() };
        let (source, glass) =
            (device.target_color(bounds, &mut self.copies)?, tile.glass.depth_texture(device)?);
        let nearest = reach.footprint.nearest.clamp(0.0, 1.0);
        let Viewport { min_depth, max_depth, .. } = viewport;
        let [front, back] =
            if camera.is_reversed { [-max_depth, -min_depth] } else { [min_depth, max_depth] };
        let is_exact = camera.is_reversed && has_float_depth;
        let nearest = front + nearest * (back - front) - if is_exact { 4e-7 } else { 0.0 };
        let rounding = if is_exact { vec2(0.0, 4e-6) } else { vec2(4e-7, 0.0) };
        let switches = [source.is_bottom_up, device.target_samples() > 1].map(f32::from);
        let sky_depth = if settings.sky { back } else { 2.0 };
        let pass = FullscreenPass {
            values: [
                as_vector(bounds),
                vec4(switches[0], switches[1], nearest, sky_depth),
                as_vector(area),
                vec4(camera.away(), far, rounding.x, rounding.y),
                Vec4::ZERO,
            ],
            tone: vec2(1.0, settings.tone.y),
            textures: [&source.texture, &after, &before, &glass].map(Some),
            sampler: SamplerState::POINT_CLAMP,
            ..FullscreenPass::new(FullscreenShader::BACKDROP, Vec4::ZERO)
        };
        let layers = [tile.light.layer(0)?, tile.light.layer(key.1 - 1)?];
        device.internal_pass_layered(&layers[..key.1 as usize], |device| pass.draw(device))?;
        Ok(Backdrop {
            texture: tile.light,
            place: (scale, offset).into(),
            level: (2.0 * grid.y.abs()).log2(),
        })
    }
}

impl Tile {
    fn new(device: &mut GraphicsDevice, (size, layers, depth): TileKey) -> Result<Self> {
        let light =
            RenderTargetOptions::new().with_format(SurfaceFormat::HalfVector4).with_mipmaps(true);
        Ok(Self {
            glass: depth_target(device, size, depth)?,
            light: RenderTargetArray::new(device, size.x, size.y, layers, light)?,
        })
    }
}

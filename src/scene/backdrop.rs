//! What lies behind a layer of glass: the target's own pixels as linear light, less all that is in front.
//!
//! The copy covers only the part of the picture that the layer can show, and has mipmaps for rough glass.
//! `shaders/scene/backdrop.glsl` makes it.

use glam::{DMat4, IVec2, Mat3A, UVec2, Vec2, Vec3A, Vec4, vec2, vec4};

use super::cache::SizeCache;
use super::fullscreen::{FullscreenPass, FullscreenShader};
use super::passes::Settings;
use super::queue::Drawn;
use super::tone::LINEAR;
use super::transparency::Footprint;
use crate::error::Result;
use crate::graphics::{
    Clear, DepthFormat, GraphicsDevice, Rectangle, RenderTarget2D, RenderTargetArray,
    RenderTargetOptions, SamplerState, SurfaceFormat, TargetCopies, Viewport,
};

const LEAST_TILE: u32 = 64;

/// What a glass shader is given.
#[derive(Clone)]
pub(super) struct Backdrop {
    pub texture: RenderTargetArray,
    /// What `cna_BehindPlace` and `cna_BehindLevel` hold.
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
    /// By their size and their layers: square ones, and those that cover a whole viewport.
    tiles: SizeCache<Tile, (UVec2, u32), 12>,
    whole: SizeCache<Tile, (UVec2, u32)>,
}

/// When a target's depth is captured.
#[derive(Clone, Copy)]
pub(super) enum Moment {
    BeforeBatch,
    AfterOpaque,
}

/// The part of the picture that a layer of glass can show.
#[derive(Clone, Copy)]
pub(super) struct GlassRegion {
    footprint: Footprint,
    /// How rough the glass is, as `cna_SeeThrough` counts it.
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
        // A skin's scale shows only in the size of the whole.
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

    /// A square of the target that holds it, or `None` if that would save nothing. Its corner lies on the
    /// grid of the coarsest mip level that is read, so that the blur does not crawl as the glass moves.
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
            (start.as_ivec2(), side.max(LEAST_TILE).next_power_of_two() as i32);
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
        let size = device.viewport_area().size().as_uvec2();
        let options = RenderTargetOptions::new().with_format(SurfaceFormat::Single);
        self.depths[moment as usize]
            .get(size, || RenderTarget2D::new(device, size.x, size.y, options))
            .cloned()
    }

    pub fn capture_depth(&mut self, device: &mut GraphicsDevice, moment: Moment) -> Result<()> {
        let (area, copy) = (device.viewport_area(), self.depth(device, moment)?);
        let source = device.target_depth(area, &mut self.copies)?;
        let shader = if source.texture.0.descriptor.samples > 1 {
            FullscreenShader::SAMPLED_DEPTH
        } else {
            FullscreenShader::DEPTH
        };
        let values = [
            as_vector(area),
            Vec4::X * f32::from(source.is_bottom_up),
            Vec4::ZERO,
            Vec4::ZERO,
            Vec4::ZERO,
        ];
        let textures = [Some(&source.texture), None, None, None];
        let pass = FullscreenPass {
            values,
            textures,
            sampler: SamplerState::POINT_CLAMP,
            ..FullscreenPass::new(shader, Vec4::ZERO)
        };
        device.internal_pass(&copy, |device| pass.draw(device))
    }

    /// Copies the target as it now stands. `draw_glass` draws the layer's depth, and is given the matrix
    /// that takes the camera's clip space to the copy's.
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
        let key = (bounds.size().as_uvec2(), 1 + u32::from(is_tone_mapped));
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
            device.clear_with(Clear::new().with_depth(1.0))?;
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
        let nearest = viewport.min_depth + nearest * (viewport.max_depth - viewport.min_depth);
        let switches = [source.is_bottom_up, device.target_samples() > 1].map(f32::from);
        let sky_depth = if settings.sky { viewport.max_depth } else { 2.0 };
        let pass = FullscreenPass {
            values: [
                as_vector(bounds),
                vec4(switches[0], switches[1], nearest, sky_depth),
                as_vector(area),
                Vec4::ZERO,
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
    fn new(device: &mut GraphicsDevice, (size, layers): (UVec2, u32)) -> Result<Self> {
        let depth = RenderTargetOptions::new()
            .with_format(SurfaceFormat::Red8)
            .with_depth_format(DepthFormat::Depth24);
        let light =
            RenderTargetOptions::new().with_format(SurfaceFormat::HalfVector4).with_mipmaps(true);
        Ok(Self {
            glass: RenderTarget2D::new(device, size.x, size.y, depth)?,
            light: RenderTargetArray::new(device, size.x, size.y, layers, light)?,
        })
    }
}

fn as_vector(rectangle: Rectangle) -> Vec4 {
    (rectangle.position().as_vec2(), rectangle.size().as_vec2()).into()
}

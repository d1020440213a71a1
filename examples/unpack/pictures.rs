//! Renders each kind of asset to a PNG.

use std::path::Path;

use cna_llgl::anyhow::{Result, ensure};
use cna_llgl::content::{TextureData, TextureShape, XnaModel};
use cna_llgl::glam::camera::rh::{proj::directx, view};
use cna_llgl::glam::{Mat4, Vec2, Vec3, vec2, vec3};
use cna_llgl::math::BoundingSphere;
use cna_llgl::*;

pub const PANGRAM: &str = "Sphinx of black quartz,\njudge my vow 0123456789";

/// Unset fields are chosen to frame the whole model.
#[derive(Clone, Copy, Default)]
pub struct Camera {
    pub eye: Option<Vec3>,
    pub target: Option<Vec3>,
    pub near: Option<f32>,
    pub far: Option<f32>,
}

pub fn texture(device: &mut GraphicsDevice, data: &TextureData, out: &Path) -> Result<()> {
    let size = data.size();
    let faces = if data.shape() == TextureShape::Cube { 6 } else { 1 };
    let row = Texture2D::empty(device, size.x * faces, size.y, TextureOptions::new())?;
    for face in 0..faces {
        let place = Rectangle::new((face * size.x) as i32, 0, size.x as i32, size.y as i32);
        row.set_region(device, 0, place, &data.colors(face, 0)?[..(size.x * size.y) as usize])?;
    }
    Ok(row.save_png(device, out, TextureAlpha::Straight)?)
}

fn drawn(
    device: &mut GraphicsDevice,
    [width, height]: [u32; 2],
    out: &Path,
    draw: impl FnOnce(&mut GraphicsDevice) -> cna_llgl::Result<()>,
) -> Result<()> {
    let options = RenderTargetOptions::new().with_depth_format(DepthFormat::Depth24);
    let target = RenderTarget2D::new(device, width, height, options)?;
    device.set_render_target(&target)?;
    device.clear(Color::CORNFLOWER_BLUE)?;
    draw(device)?;
    device.set_back_buffer()?;
    Ok(target.save_png(device, out, TextureAlpha::Straight)?)
}

/// Saves a texture as a shader samples it. Unlike `TextureData::colors`, this clamps negative values to 0 and does
/// not expand one channel to grey.
pub fn sampled(device: &mut GraphicsDevice, texture: &Texture2D, out: &Path) -> Result<()> {
    drawn(device, texture.size().into(), out, |device| {
        let options = SpriteOptions::new().with_blend(BlendState::OPAQUE);
        let mut batch =
            SpriteBatch::begin(device, options.with_sampler(SamplerState::POINT_CLAMP))?;
        batch.draw(texture, Vec2::ZERO)?;
        batch.end()
    })
}

pub fn font(device: &mut GraphicsDevice, font: &SpriteFont, out: &Path) -> Result<()> {
    let size = font.measure(PANGRAM)?;
    println!(
        "measure={},{} line_spacing={} spacing={}",
        size.x,
        size.y,
        font.line_spacing(),
        font.spacing()
    );
    drawn(device, [512, 128], out, |device| {
        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        batch.draw_string(font, PANGRAM, vec2(8.0, 8.0))?;
        batch.end()
    })
}

pub fn model(
    device: &mut GraphicsDevice,
    mut model: XnaModel,
    camera: Camera,
    out: &Path,
) -> Result<()> {
    let (mut bounds, mut triangles) = (None::<BoundingSphere>, 0);
    for mesh in &model.meshes {
        let place = mesh.bone.map_or(Ok(Mat4::IDENTITY), |bone| model.absolute_transform(bone))?;
        let sphere = mesh.bounding_sphere.transformed(place);
        bounds = Some(bounds.map_or(sphere, |bounds| bounds.union(sphere)));
        triangles += mesh.parts.iter().map(|part| part.indices.len() / 3).sum::<usize>();
    }
    println!("bones={} meshes={} triangles={triangles}", model.bones.len(), model.meshes.len());
    let BoundingSphere { center, radius } = bounds.unwrap_or_default();
    let (radius, target) = (radius.max(1e-3), camera.target.unwrap_or(center));
    let eye = camera.eye.unwrap_or(target + vec3(1.4, 1.2, 2.0) * radius);
    let far = camera.far.unwrap_or(eye.distance(center) + 2.0 * radius);
    let near = camera.near.unwrap_or(far / 1000.0);
    ensure!(
        0.0 < near && near < far,
        "--near is {near}, and must be above 0 and below --far's {far}"
    );
    ensure!(
        (eye - target).with_y(0.0) != Vec3::ZERO,
        "--eye {eye} must not be directly above or below --target {target}"
    );
    for effect in model.stock_effects_mut() {
        effect.set_lighting(Lighting::DEFAULT);
    }
    drawn(device, [256, 256], out, |device| {
        device.set_blend_state(BlendState::OPAQUE)?;
        device.set_depth_stencil_state(DepthStencilState::DEFAULT)?;
        device.set_sampler_state(0, SamplerState::LINEAR_WRAP)?;
        let projection = directx::perspective(45f32.to_radians(), 1.0, near, far);
        model.draw(device, Mat4::IDENTITY, view::look_at_mat4(eye, target, Vec3::Y), projection)
    })
}

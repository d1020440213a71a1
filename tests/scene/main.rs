//! `ModelBatch`, checked against computed values and the Khronos viewer's images.

#![cfg(feature = "gltf")]

mod batching;
mod billboards;
#[path = "../common/mod.rs"]
mod common;
mod decals;
mod depth;
mod environments;
mod glass;
#[path = "../common/heap.rs"]
mod heap;
mod khronos;
mod lights;
mod linear_target;
mod lod;
mod materials;
mod memory;
mod multi_draws;
mod occlusion;
mod output;
mod placement_values;
mod preparing;
mod refusals;
mod sets;
mod shaders;
mod shadow_reach;
mod shadows;
mod sorting;
mod transparency;

use cna_llgl::glam::camera::rh::{proj::directx, view};
use cna_llgl::glam::{Mat4, Vec2, Vec3, Vec4};
use cna_llgl::model::*;
use cna_llgl::scene::*;
use cna_llgl::*;

type Work<'a> = &'a dyn Fn(&mut GraphicsDevice) -> Result<()>;

fn model(
    device: &mut GraphicsDevice,
    shape: Result<PrimitiveData>,
    material: MaterialData,
) -> Model {
    Model::new(device, &ModelData::from_shape(shape.unwrap(), material)).unwrap()
}

/// A square from -1 to 1 that faces +Z, with the image upright on it.
fn square() -> Result<PrimitiveData> {
    let mut shape = PrimitiveData::plane(Vec2::splat(2.0))?;
    shape.positions.iter_mut().for_each(|at| *at = Vec3::new(at.x, -at.z, 0.0));
    shape.normals.fill(Vec3::Z);
    Ok(shape)
}

/// A purely diffuse material, which shows its colour times the light times N·L / π.
fn chalk(color: Vec3) -> MaterialData {
    let mut material = MaterialData::matte(color.extend(1.0));
    material.specular = 0.0;
    material
}

fn unlit(color: Vec4) -> MaterialData {
    let mut material = MaterialData::matte(color);
    (material.unlit, material.double_sided) = (true, true);
    material
}

fn map(width: u32, pixels: &[Color]) -> Option<MaterialMap<ImageData>> {
    Some(MaterialMap::new(ImageData::new(width, pixels.len() as u32 / width, pixels).unwrap()))
}

/// An orthographic camera from `eye` to the origin, with a half extent of `reach`. There is no light and no tone
/// mapping.
fn seen_from(eye: Vec3, reach: f32) -> SceneOptions<'static> {
    let up = if eye.x == 0.0 && eye.z == 0.0 { Vec3::NEG_Z } else { Vec3::Y };
    let projection = directx::orthographic(-reach, reach, -reach, reach, 0.0, 10.0);
    let options = SceneOptions::new(view::look_at_mat4(eye, Vec3::ZERO, up), projection);
    options.with_environment_intensity(0.0).with_tone_mapping(ToneMapping::None)
}

fn front() -> SceneOptions<'static> {
    seen_from(Vec3::Z * 5.0, 1.0)
}

fn at(x: f32, y: f32, z: f32) -> Mat4 {
    Mat4::from_translation(Vec3::new(x, y, z))
}

fn draw(
    device: &mut GraphicsDevice,
    options: SceneOptions<'_>,
    models: &[(&Model, Mat4)],
) -> Result<()> {
    let mut batch = ModelBatch::begin(device, options)?;
    models.iter().try_for_each(|&(model, world)| batch.draw(model, &model.rest_pose(), world))?;
    batch.end()
}

fn batch(
    device: &mut GraphicsDevice,
    options: SceneOptions<'_>,
    work: impl FnOnce(&mut ModelBatch<'_>) -> Result<()>,
) -> Result<()> {
    let mut batch = ModelBatch::begin(device, options)?;
    work(&mut batch)?;
    batch.end()
}

fn put<'a>(
    batch: &mut ModelBatch<'_>,
    model: &Model,
    placement: impl Into<ModelPlacement<'a>>,
) -> Result<()> {
    batch.draw(model, &model.rest_pose(), placement)
}

/// The linear colours that one batch draws.
fn light_in(
    device: &mut GraphicsDevice,
    options: SceneOptions<'_>,
    work: impl FnOnce(&mut ModelBatch<'_>) -> Result<()>,
) -> Vec<Vec3> {
    light_of(device, |device| batch(device, options, work))
}

/// The number of native draw calls of one batch.
fn draws_in(
    device: &mut GraphicsDevice,
    options: SceneOptions<'_>,
    work: impl Fn(&mut ModelBatch<'_>) -> Result<()>,
) -> u32 {
    for _ in 0..2 {
        batch(device, options, &work).unwrap();
        device.present().unwrap();
    }
    device.statistics().draws as u32
}

/// A perspective camera with a square viewport.
#[derive(Clone, Copy)]
struct Lens {
    eye: Vec3,
    target: Vec3,
}

impl Lens {
    const FIELD: f32 = 0.9;

    fn view(self) -> Mat4 {
        view::look_at_mat4(self.eye, self.target, Vec3::Y)
    }

    /// Options with no light and no tone mapping.
    fn with(self, projection: Mat4) -> SceneOptions<'static> {
        let options = SceneOptions::new(self.view(), projection);
        options.with_environment_intensity(0.0).with_tone_mapping(ToneMapping::None)
    }

    fn options(self) -> SceneOptions<'static> {
        self.with(directx::perspective(Self::FIELD, 1.0, 0.1, 100.0))
    }

    /// The ray direction through a pixel, scaled to one unit of view depth.
    fn ray(self, index: usize, side: usize) -> Vec3 {
        let across = place(index, side) * (Self::FIELD / 2.0).tan();
        self.view().inverse().transform_vector3(across.extend(-1.0))
    }
}

fn linear(color: Color) -> Vec3 {
    let decode = |c: f32| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
    Vec4::from(color).truncate().map(decode)
}

/// The back buffer, over black.
fn picture(
    device: &mut GraphicsDevice,
    options: SceneOptions<'_>,
    models: &[(&Model, Mat4)],
) -> Vec<Color> {
    device.clear(Color::BLACK).unwrap();
    draw(device, options, models).unwrap();
    device.back_buffer_data().unwrap()
}

/// The linear light that `work` draws into a float target of the back buffer's size, over black.
fn light_of(
    device: &mut GraphicsDevice,
    work: impl FnOnce(&mut GraphicsDevice) -> Result<()>,
) -> Vec<Vec3> {
    let options = RenderTargetOptions::new().with_format(SurfaceFormat::Vector4);
    let size = device.back_buffer_size();
    let target = RenderTarget2D::new(
        device,
        size.x,
        size.y,
        options.with_depth_format(DepthFormat::Depth24),
    )
    .unwrap();
    device.set_render_target(&target).unwrap();
    work(device).unwrap();
    device.set_back_buffer().unwrap();
    target.data::<Vec4>(device).unwrap().into_iter().map(Vec4::truncate).collect()
}

fn light(
    device: &mut GraphicsDevice,
    options: SceneOptions<'_>,
    models: &[(&Model, Mat4)],
) -> Vec<Vec3> {
    light_of(device, |device| draw(device, options, models))
}

/// A pixel's centre in a square image, from -1 to 1 with +Y up.
fn place(index: usize, side: usize) -> Vec2 {
    let pixel = Vec2::new((index % side) as f32, (index / side) as f32) + 0.5;
    (pixel / side as f32 * 2.0 - 1.0) * Vec2::new(1.0, -1.0)
}

#[track_caller]
fn assert_close(actual: Vec3, expected: Vec3, share: f32) {
    let slack = expected.abs().max_element() * share + 1e-5;
    assert!(actual.abs_diff_eq(expected, slack), "got {actual}, expected {expected}");
}

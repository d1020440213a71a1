//! The workloads of what a 3D game draws besides meshes.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{Mat4, Vec2, Vec3, Vec4, vec3};
use cna_llgl::model::*;
use cna_llgl::scene::*;
use cna_llgl::*;

use super::scene::{self, SPRITE_SIDE};
use super::workloads::Workload;

pub const NAMES: [&str; 6] = ["billboards", "copies", "fading", "decals", "occlusion", "lod"];

pub fn load(device: &mut GraphicsDevice, name: &str, scale: usize) -> Result<Workload> {
    match name {
        "billboards" => billboards(device, 100_000 * scale),
        "fading" => copies(device, 2000 * scale, true),
        "copies" => copies(device, 2000 * scale, false),
        "lod" => levels_of_detail(device, 5000 * scale),
        _ => yard(device, if name == "decals" { 2000 * scale } else { 0 }, name == "occlusion"),
    }
}

fn options() -> SceneOptions<'static> {
    let (view, projection) = scene::level_camera();
    SceneOptions::new(view, projection)
}

/// Points that fill a box in view.
fn scattered(count: usize) -> Vec<Vec3> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut point = || vec3(random.f32() - 0.5, random.f32(), random.f32() - 0.5);
    (0..count).map(|_| point() * vec3(90.0, 10.0, 50.0)).collect()
}

fn matte(device: &mut GraphicsDevice, shape: PrimitiveData) -> Result<Model> {
    let material = MaterialData::matte(Vec4::new(0.8, 0.6, 0.4, 1.0));
    Ok(Model::new(device, &ModelData::from_shape(shape, material))?)
}

fn image(device: &mut GraphicsDevice, number: usize) -> Result<Texture2D> {
    let texels = scene::sprite_texels(number, true);
    Ok(Texture2D::new(device, SPRITE_SIDE, SPRITE_SIDE, bytemuck::cast_slice(&texels))?)
}

fn billboards(device: &mut GraphicsDevice, count: usize) -> Result<Workload> {
    let (material, points) = (BillboardMaterial::new(&image(device, 0)?), scattered(count));
    let mut seconds = 0.0;
    Ok(Box::new(move |device| {
        seconds += 1.0 / 60.0;
        let mut batch = ModelBatch::begin(device, options())?;
        let puff = |&point: &Vec3| {
            let billboard =
                Billboard::new(point, Vec2::splat(0.4)).with_rotation(seconds + point.x);
            billboard.with_opacity(1.0 - point.y / 10.0)
        };
        batch.draw_billboards(&material, points.iter().map(puff))?;
        batch.end()
    }))
}

fn copies(device: &mut GraphicsDevice, count: usize, has_own_values: bool) -> Result<Workload> {
    let model = matte(device, PrimitiveData::cylinder(0.5, 1.5, 25)?)?;
    let code = "uniform float flash; void cna_ChangeSurface(inout cna_Surface s) { s.emissive.r = flash; }";
    let shader = SurfaceShader::new(device, None, Some(code))?;
    let (pose, points) = (model.rest_pose(), scattered(count));
    Ok(Box::new(move |device| {
        let mut batch = ModelBatch::begin(device, options())?;
        for &point in &points {
            let mut placement =
                ModelPlacement::new(Mat4::from_translation(point)).with_shader(&shader);
            if has_own_values {
                shader.set("flash", point.y / 10.0)?;
                placement = placement.with_opacity(0.5 + point.x / 100.0);
            }
            batch.draw(&model, &pose, placement)?;
        }
        batch.end()
    }))
}

/// Crates on a floor that fills the view.
fn yard(device: &mut GraphicsDevice, decal_count: usize, is_occluded: bool) -> Result<Workload> {
    let floor = matte(device, PrimitiveData::plane(Vec2::splat(240.0))?)?;
    let cube = matte(device, PrimitiveData::cuboid(Vec3::splat(3.0))?)?;
    let images = (0..4).map(|number| image(device, number)).collect::<Result<Vec<_>>>()?;
    let (poses, crates, marks) =
        ([floor.rest_pose(), cube.rest_pose()], scattered(200), scattered(decal_count));
    let occlusion = is_occluded.then_some(AmbientOcclusion::new().with_radius(3.0));
    Ok(Box::new(move |device| {
        let mut batch = ModelBatch::begin(device, options().with_ambient_occlusion(occlusion))?;
        batch.draw(&floor, &poses[0], Mat4::IDENTITY)?;
        for point in &crates {
            batch.draw(&cube, &poses[1], Mat4::from_translation(point.with_y(1.5)))?;
        }
        for (point, image) in marks.iter().zip(images.iter().cycle()) {
            let decal = Decal::on_surface(image, point.with_y(0.0), Vec3::Y, vec3(1.5, 1.5, 0.5));
            batch.draw_decal(decal.with_rotation(point.y))?;
        }
        batch.end()
    }))
}

fn levels_of_detail(device: &mut GraphicsDevice, count: usize) -> Result<Workload> {
    let mut ball = |segments: u32| matte(device, PrimitiveData::sphere(0.5, segments)?);
    let (fine, middle, coarse) = (ball(24)?, ball(12)?, ball(6)?);
    let group = LodGroup::new(&fine)?.with_level(0.029, &middle)?.with_level(0.025, &coarse)?;
    let (pose, points, mut states) =
        (fine.rest_pose(), scattered(count), vec![LodState::new(); count]);
    Ok(Box::new(move |device| {
        let mut batch = ModelBatch::begin(device, options())?;
        for (&point, state) in points.iter().zip(&mut states) {
            batch.draw_lod(&group, state, &pose, Mat4::from_translation(point))?;
        }
        batch.end()
    }))
}

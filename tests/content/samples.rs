//! Files made by others, which the project does not carry. `CNA_LLGL_TEST_DATA` names a folder
//! that holds `assets/pngsuite/`, `assets/gltf/` and `assets/khronos/`.

use std::path::PathBuf;

use cna_llgl::anyhow::{Context, Result};
use cna_llgl::glam::camera::rh::{proj, view};
use cna_llgl::glam::{Mat4, Quat, Vec2, Vec3, Vec4, vec2};
use cna_llgl::model::ModelData;
use cna_llgl::{
    BoundingBox, Color, ImageOptions, Model, ModelEffect, ModelOptions, Texture2D, TextureAlpha,
};
use gltf::animation::Property;

use crate::common;

const SIDE: usize = 256;

pub fn asset(name: &str) -> Result<PathBuf> {
    let root = std::env::var_os("CNA_LLGL_TEST_DATA").context("CNA_LLGL_TEST_DATA is not set")?;
    Ok(PathBuf::from(root).join("assets").join(name))
}

#[test]
#[ignore = "needs PngSuite in CNA_LLGL_TEST_DATA, and ImageMagick"]
fn pngsuite_loads_to_the_pixels_that_libpng_gives() -> Result<()> {
    let device = &mut common::device(4, 4);
    let mut count = 0;
    for entry in std::fs::read_dir(asset("pngsuite")?)? {
        let path = entry?.path();
        if path.extension().is_none_or(|extension| extension != "png") {
            continue;
        }
        // Naming the colour space keeps ImageMagick from applying the file's gamma.
        let arguments = ["-set", "colorspace", "sRGB", "-depth", "16", "-endian", "MSB", "rgba:-"];
        let output = common::tool::run(
            &[&["convert", &common::tool::host_path(&path)], &arguments[..]].concat(),
            &[],
        )?;
        let narrow = |wide: &[u8; 2]| (f64::from(u16::from_be_bytes(*wide)) / 257.0).round() as u8;
        let expected: Vec<u8> = output.as_chunks().0.iter().map(narrow).collect();

        let options = ImageOptions::new().with_alpha(TextureAlpha::Straight);
        let actual = Texture2D::from_file(device, &path, options)?.data::<[u8; 4]>(device)?;
        assert!(actual.concat() == expected, "{} differs", path.display());
        count += 1;
    }
    assert!(count >= 160, "only {count} files");
    Ok(())
}

/// Skins a file's one primitive on the CPU, sharing no code with the library.
struct Reference {
    file: gltf::Gltf,
    buffers: Vec<Vec<u8>>,
}

impl Reference {
    fn new(bytes: &[u8]) -> Result<Self> {
        use base64::Engine;
        let file = gltf::Gltf::from_slice(bytes)?;
        let buffer = |buffer: gltf::Buffer<'_>| match buffer.source() {
            gltf::buffer::Source::Bin => file.blob.clone().context("no binary chunk"),
            gltf::buffer::Source::Uri(uri) => {
                let (_, data) = uri.split_once(',').context("not a data URI")?;
                Ok(base64::engine::general_purpose::STANDARD.decode(data)?)
            }
        };
        Ok(Self { buffers: file.buffers().map(buffer).collect::<Result<_>>()?, file })
    }

    /// The elements of an accessor of floats or unsigned shorts.
    fn read(&self, accessor: Option<gltf::Accessor<'_>>) -> Vec<Vec<f32>> {
        let accessor = accessor.unwrap();
        let view = accessor.view().unwrap();
        let bytes = &self.buffers[view.buffer().index()][view.offset() + accessor.offset()..];
        let number = |bytes: &[u8]| match *bytes {
            [a, b] => f32::from(u16::from_le_bytes([a, b])),
            _ => f32::from_le_bytes(bytes.try_into().unwrap()),
        };
        let element = |index| {
            let bytes =
                &bytes[index * view.stride().unwrap_or(accessor.size())..][..accessor.size()];
            bytes.chunks(accessor.data_type().size()).map(number).collect()
        };
        (0..accessor.count()).map(element).collect()
    }

    fn absolute(&self, node: &gltf::Node<'_>, clip: &gltf::Animation<'_>, time: f32) -> Mat4 {
        let (translation, rotation, scale) = node.transform().decomposed();
        let (mut translation, mut rotation) = (Vec3::from(translation), Quat::from_array(rotation));
        for channel in
            clip.channels().filter(|channel| channel.target().node().index() == node.index())
        {
            let times = self.read(Some(channel.sampler().input())).concat();
            let values = self.read(Some(channel.sampler().output()));
            let key = times.windows(2).position(|pair| time < pair[1]).unwrap();
            let (a, b) = (&values[key], &values[key + 1]);
            let t = (time - times[key]) / (times[key + 1] - times[key]);
            match channel.target().property() {
                Property::Translation => {
                    translation = Vec3::from_slice(a).lerp(Vec3::from_slice(b), t)
                }
                Property::Rotation => {
                    rotation =
                        Quat::from_slice(a).normalize().slerp(Quat::from_slice(b).normalize(), t)
                }
                other => panic!("the samples do not animate {other:?}"),
            }
        }
        let parent = self
            .file
            .nodes()
            .find(|parent| parent.children().any(|child| child.index() == node.index()));
        parent.map_or(Mat4::IDENTITY, |parent| self.absolute(&parent, clip, time))
            * Mat4::from_scale_rotation_translation(scale.into(), rotation.normalize(), translation)
    }

    /// The vertices of every triangle.
    fn skin(&self, clip: usize, time: f32) -> Vec<Vec3> {
        use gltf::Semantic::{Joints, Positions, Weights};
        let clip = self.file.animations().nth(clip).unwrap();
        let skin = self.file.skins().next().unwrap();
        let bones: Vec<Mat4> = (skin.joints().zip(self.read(skin.inverse_bind_matrices())))
            .map(|(joint, bind)| self.absolute(&joint, &clip, time) * Mat4::from_cols_slice(&bind))
            .collect();
        let primitive = self.file.meshes().next().unwrap().primitives().next().unwrap();
        let [positions, joints, weights] =
            [Positions, Joints(0), Weights(0)].map(|semantic| self.read(primitive.get(&semantic)));
        let skinned = |i: usize| {
            let position = Vec3::from_slice(&positions[i]).extend(1.0);
            (0..4)
                .map(|k| bones[joints[i][k] as usize] * position * weights[i][k])
                .sum::<Vec4>()
                .truncate()
        };
        match primitive.indices() {
            None => (0..positions.len()).map(skinned).collect(),
            indices => self.read(indices).iter().map(|index| skinned(index[0] as usize)).collect(),
        }
    }
}

/// How far each pixel's centre lies inside the front faces, in pixels; negative outside.
fn coverage(corners: &[Vec3], to_clip: Mat4) -> Vec<f32> {
    let mut depths = vec![f32::MIN; SIDE * SIDE];
    for triangle in corners.as_chunks::<3>().0 {
        let to_pixel = |corner| {
            (to_clip.project_point3(corner).truncate() * vec2(1.0, -1.0) + 1.0) * SIDE as f32 / 2.0
        };
        let [a, b, c] = triangle.map(to_pixel);
        let (low, high) =
            (a.min(b).min(c) - 1.0, (a.max(b).max(c) + 2.0).min(Vec2::splat(SIDE as f32)));
        for y in low.y as usize..high.y as usize {
            for x in low.x as usize..high.x as usize {
                let center = vec2(x as f32, y as f32) + 0.5;
                let inside =
                    |from: Vec2, to: Vec2| (center - from).perp_dot((to - from).normalize());
                let depth = inside(a, b).min(inside(b, c)).min(inside(c, a));
                depths[y * SIDE + x] = depths[y * SIDE + x].max(depth);
            }
        }
    }
    depths
}

fn assert_skins_like_the_cpu(name: &str, clips: &[Option<&str>], eye: Vec3) -> Result<()> {
    // OpenGL may snap a vertex to a sixteenth of a pixel.
    const EDGE: f32 = 1.0 / 16.0;
    let device = &mut common::device(SIDE as u32, SIDE as u32);
    let reference = Reference::new(&std::fs::read(asset(name)?)?)?;
    let model = Model::from_file(device, asset(name)?, &ModelOptions::new())?;
    assert_eq!(model.clips().iter().map(|clip| clip.name()).collect::<Vec<_>>(), clips);

    let mut pose = model.rest_pose();
    let rest = model.bounds(&pose)?;
    let reach = rest.size().length() * 0.7;
    let mut effect = ModelEffect::default();
    effect.view = view::look_at_mat4(rest.center() + eye * reach * 2.0, rest.center(), Vec3::Y);
    effect.projection = proj::directx::orthographic(-reach, reach, -reach, reach, 0.0, reach * 5.0);
    let mut outlines = Vec::new();
    for (index, clip) in model.clips().iter().enumerate() {
        for time in [0.13, 0.37, 0.8].map(|part| part * clip.duration()) {
            pose.sample(clip, time)?;
            device.clear(Color::TRANSPARENT)?;
            model.draw(device, &pose, &effect)?;
            let drawn: Vec<bool> =
                device.back_buffer_data()?.iter().map(|pixel| pixel.a > 0).collect();

            let corners = reference.skin(index, time);
            let expected = coverage(&corners, effect.projection * effect.view);
            let wrong = (drawn.iter().zip(expected))
                .filter(|&(&drawn, depth)| if drawn { depth < -EDGE } else { depth > EDGE });
            assert_eq!(wrong.count(), 0, "{clip:?} at {time}");
            assert!(
                drawn.iter().filter(|&&drawn| drawn).count() > 2000 && !outlines.contains(&drawn)
            );
            outlines.push(drawn);

            let (bounds, slack) = (model.bounds(&pose)?, reach * 1e-5);
            let holds =
                |&corner: &Vec3| corner.clamp(bounds.min, bounds.max).abs_diff_eq(corner, slack);
            assert!(corners.iter().all(holds), "{bounds:?}");
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs Khronos's Fox in CNA_LLGL_TEST_DATA"]
fn the_fox_skins_like_the_cpu() -> Result<()> {
    let clips = ["Survey", "Walk", "Run"].map(Some);
    assert_skins_like_the_cpu("gltf/Fox.glb", &clips, Vec3::new(0.9, 0.2, 0.4))
}

#[test]
#[ignore = "needs Khronos's SimpleSkin in CNA_LLGL_TEST_DATA"]
fn simple_skin_skins_like_the_cpu() -> Result<()> {
    assert_skins_like_the_cpu("gltf/SimpleSkin.gltf", &[None], Vec3::Z)
}

/// A camera that sees all of a box, from the front and a little aside.
pub fn framing(bounds: BoundingBox) -> ModelEffect {
    let (mut effect, reach) = (ModelEffect::default(), bounds.size().length() / 2.0);
    let eye = bounds.center() + Vec3::new(0.5, 0.4, 1.0).normalize() * reach * 2.0;
    effect.view = view::look_at_mat4(eye, bounds.center(), Vec3::Y);
    effect.projection = proj::directx::orthographic(-reach, reach, -reach, reach, 0.0, reach * 4.0);
    effect
}

fn models_in(folder: PathBuf, found: &mut Vec<PathBuf>) -> Result<()> {
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            models_in(path, found)?;
        } else if path.extension().is_some_and(|kind| kind == "glb" || kind == "gltf") {
            found.push(path);
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs Khronos's samples in CNA_LLGL_TEST_DATA"]
fn every_sample_draws_its_triangles_inside_close_bounds() -> Result<()> {
    let device = &mut common::device(SIDE as u32, SIDE as u32);
    let mut paths = Vec::new();
    models_in(asset("")?, &mut paths)?;
    assert!(paths.len() >= 40, "only {} files", paths.len());
    for path in paths {
        let name = path.display().to_string();
        let is_readable = (cfg!(feature = "draco") || !name.contains("-Draco"))
            && (cfg!(feature = "meshopt") || !name.contains("-meshopt"));
        let data = ModelData::from_file(&path, &ModelOptions::new());
        if !is_readable {
            crate::assert_refused(data, cna_llgl::ErrorKind::Unsupported, "cargo feature");
            continue;
        }
        let mut data = data?;
        let model = Model::new(device, &data)?;
        let mut pose = model.rest_pose();
        if let Some(clip) = model.clips().last() {
            pose.sample(clip, clip.duration() * 0.4)?;
            for (index, node) in data.nodes.iter_mut().enumerate() {
                (node.transform, node.morph_weights) =
                    (pose.local(index)?, pose.morph_weights(index)?.into());
            }
        }
        let triangles = data.triangles()?;
        let exact = BoundingBox::from_points(triangles.concat()).context("no triangles")?;
        let (bounds, slack) = (model.bounds(&pose)?, exact.size().length() * 1e-4);
        assert!(bounds.union(exact).size().abs_diff_eq(bounds.size(), slack), "{name}");
        let growth = bounds.size().length() / exact.size().length();
        assert!(data.skins.is_empty() || growth < 1.15, "{name}: {growth}");

        let effect = framing(exact);
        device.clear(Color::TRANSPARENT)?;
        model.draw(device, &pose, &effect)?;
        let to_clip = effect.projection * effect.view;
        let [backs, fronts] = [[0, 1, 2], [0, 2, 1]].map(|order| {
            coverage(
                &triangles.iter().flat_map(|t| order.map(|i| t[i])).collect::<Vec<Vec3>>(),
                to_clip,
            )
        });
        let has_holes =
            data.materials.iter().any(|m| m.alpha_mode != cna_llgl::model::AlphaMode::Opaque);
        let mut drawn = 0;
        for ((pixel, front), back) in device.back_buffer_data()?.into_iter().zip(fronts).zip(backs)
        {
            let is_right =
                if pixel.a > 0 { front.max(back) > -0.1 } else { has_holes || front < 0.1 };
            assert!(is_right, "{name}: {pixel:?} at {front} and {back} from an edge");
            drawn += usize::from(pixel.a > 0);
        }
        assert!(drawn > 1000, "{name}: {drawn}");
    }
    Ok(())
}

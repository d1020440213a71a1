//! Parses the command line, and renders the thumbnail.

use std::ffi::OsString;
use std::path::PathBuf;

use cna_llgl::anyhow::{Context, Result, bail, ensure};
use cna_llgl::glam::camera::rh::{proj::directx, view};
use cna_llgl::glam::{Mat4, UVec3, Vec3, vec3};
use cna_llgl::scene::{Environment, ModelBatch, SceneOptions};
use cna_llgl::{BoundingBox, Color, DeviceOptions, GraphicsDevice, Model, ModelOptions, Profile};

pub const USAGE: &str = "\
usage: render MODEL OUT.png [OPTIONS]
  --size N                 the image's size, from 1 to 4096 (256)
  --eye X,Y,Z              where the camera is (far enough to frame the model)
  --target X,Y,Z           what it looks at (the model's centre)
  --near N, --far N        its near and far planes (around the model)
  --environment FILE.hdr   the light (the built-in environment)
  --background R,G,B       from 0 to 255 (90,109,130)
  --clip INDEX             an animation to apply (none)
  --time SECONDS           the time in that clip (0)";

const FIELD_OF_VIEW: f32 = 30f32.to_radians();

#[derive(Default)]
pub struct Arguments {
    pub files: Vec<PathBuf>,
    size: Option<u32>,
    eye: Option<Vec3>,
    target: Option<Vec3>,
    near: Option<f32>,
    far: Option<f32>,
    pub environment: Option<PathBuf>,
    background: Option<[u8; 3]>,
    clip: Option<usize>,
    time: Option<f32>,
}

impl Arguments {
    /// Returns `None` for `--help`.
    pub fn parse(mut rest: impl Iterator<Item = OsString>) -> Result<Option<Self>> {
        let mut parsed = Self::default();
        while let Some(argument) = rest.next() {
            let name = argument.to_string_lossy();
            if name == "--help" || name == "-h" {
                return Ok(None);
            }
            if !name.starts_with("--") {
                parsed.files.push(argument.into());
                continue;
            }
            let value = rest.next().with_context(|| format!("{name} needs a value\n{USAGE}"))?;
            let text = value.to_string_lossy();
            let wrong = |kind: &str| format!("{name} needs {kind}, not {text:?}");
            let number = || {
                list(&text).map(|[n]| n).filter(|n: &f32| n.is_finite()).context(wrong("a number"))
            };
            let point = || {
                list(&text)
                    .map(Vec3::from)
                    .filter(|p| p.is_finite())
                    .context(wrong("three numbers"))
            };
            match &*name {
                "--size" => {
                    let size = text.parse().ok().filter(|size| (1..=4096).contains(size));
                    parsed.size = Some(size.context(wrong("a whole number from 1 to 4096"))?);
                }
                "--eye" => parsed.eye = Some(point()?),
                "--target" => parsed.target = Some(point()?),
                "--near" => parsed.near = Some(number()?),
                "--far" => parsed.far = Some(number()?),
                "--environment" => parsed.environment = Some(value.into()),
                "--background" => {
                    parsed.background =
                        Some(list(&text).context(wrong("three whole numbers from 0 to 255"))?);
                }
                "--clip" => {
                    parsed.clip =
                        Some(text.parse().ok().context(wrong("a whole number from 0 up"))?)
                }
                "--time" => parsed.time = Some(number()?),
                _ => bail!("unexpected argument {name:?}\n{USAGE}"),
            }
        }
        ensure!(parsed.files.len() == 2, "expected a model file and an output image\n{USAGE}");
        ensure!(parsed.clip.is_some() || parsed.time.is_none(), "--time needs a --clip");
        Ok(Some(parsed))
    }

    pub fn size(&self) -> u32 {
        self.size.unwrap_or(256)
    }

    /// The thumbnail is supersampled: drawn at twice the size, with each 2×2 block averaged.
    pub fn device_options(&self) -> DeviceOptions {
        DeviceOptions::new(2 * self.size(), 2 * self.size()).with_profile(Profile::Extended)
    }

    pub fn draw(
        &self,
        device: &mut GraphicsDevice,
        environment: Option<&Environment>,
    ) -> Result<Vec<Color>> {
        let model = Model::from_file(device, &self.files[0], &ModelOptions::new())?;
        let mut pose = model.rest_pose();
        if let Some(index) = self.clip {
            let missing =
                || format!("there is no clip {index}; the model has {}", model.clips().len());
            pose.sample(model.clips().get(index).with_context(missing)?, self.time.unwrap_or(0.0))?;
        }
        let scene = self.camera(model.bounds(&pose)?)?;
        let scene = environment.map_or(scene, |environment| scene.with_environment(environment));

        let [red, green, blue] = self.background.unwrap_or([90, 109, 130]);
        device.clear(Color::rgb(red, green, blue))?;
        let mut batch = ModelBatch::begin(device, scene)?;
        batch.draw(&model, &pose, Mat4::IDENTITY)?;
        batch.end()?;

        let (drawn, size) = (device.back_buffer_data()?, self.size());
        let block = |index: u32| {
            let first = index / size * 4 * size + index % size * 2;
            let four =
                [0, 1, 2 * size, 2 * size + 1].map(|offset| drawn[(first + offset) as usize]);
            let sum: UVec3 = four.map(|c| UVec3::from([c.r, c.g, c.b].map(u32::from))).iter().sum();
            let [red, green, blue] = ((sum + 2) / 4).to_array().map(|mean| mean as u8);
            Color::rgb(red, green, blue)
        };
        Ok((0..size * size).map(block).collect())
    }

    /// Options that were not given are chosen to frame all of `bounds`.
    fn camera(&self, bounds: BoundingBox) -> Result<SceneOptions<'static>> {
        let radius =
            Some(bounds.size().length() / 2.0).filter(|&radius| radius > 0.0).unwrap_or(1.0);
        let target = self.target.unwrap_or(bounds.center());
        let distance = (radius + target.distance(bounds.center())) / (FIELD_OF_VIEW / 2.0).sin();
        let eye = self.eye.unwrap_or(target + vec3(0.5, 0.35, 0.8).normalize() * distance);
        let forward =
            (target - eye).try_normalize().context("--eye and --target are the same point")?;
        let middle = eye.distance(bounds.center());
        let far = self.far.unwrap_or((middle + radius * 1.5).max(self.near.unwrap_or(0.0) * 2.0));
        let near = self.near.unwrap_or(
            ((bounds.center() - eye).dot(forward) - radius * 1.1)
                .clamp(far.abs() / 1000.0, far.abs() / 2.0),
        );
        ensure!(
            0.0 < near && near < far,
            "--near of {near} and --far of {far} must satisfy 0 < near < far"
        );
        // Looking straight up or down, +Y cannot be the up vector.
        let up = if forward.cross(Vec3::Y).length() < 1e-6 { Vec3::NEG_Z } else { Vec3::Y };
        Ok(SceneOptions::new(
            view::look_to_mat4(eye, forward, up),
            directx::perspective(FIELD_OF_VIEW, 1.0, near, far),
        ))
    }
}

fn list<T: std::str::FromStr, const N: usize>(text: &str) -> Option<[T; N]> {
    let items: Option<Vec<T>> = text.split(',').map(|item| item.trim().parse().ok()).collect();
    items?.try_into().ok()
}

//! Shows a `.gltf` or `.glb` file, or a built-in octopus, and plays its clips.

#[path = "../common/mod.rs"]
mod common;
mod octopus;
mod orbit;
mod stage;
mod subject;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use cna_llgl::anyhow::Result;
use cna_llgl::game::{Context, Game, GameOptions, GameTime, Key, TimeStep};
use cna_llgl::glam::{Mat4, Vec3, vec2};
use cna_llgl::scene::{ModelBatch, SceneOptions, ShadowOptions};
use cna_llgl::{
    BoundingBox, Color, FillMode, GraphicsDevice, Model, ModelOptions, PresentationMode, Profile,
    RasterizerState, Sprite, SpriteBatch, SpriteFont, SpriteOptions,
};

use orbit::Orbit;
use stage::Stage;
use subject::Subject;

const HELP: &str = "drag orbit   right-drag pan   wheel zoom   ← → clip   Space pause   M ↑ ↓ morph   \
    V variant   H hide or show   S sky   W wires   F frame";

struct Viewer {
    name: String,
    subject: Subject,
    /// The bounds of the model at rest and in every clip.
    bounds: BoundingBox,
    orbit: Orbit,
    home: Orbit,
    stage: Stage,
    fill_mode: FillMode,
    shows_sky: bool,
    font: SpriteFont,
    last_frame: Option<Instant>,
    frame_seconds: Option<f32>,
}

impl Viewer {
    fn new(device: &mut GraphicsDevice, path: Option<PathBuf>) -> Result<Self> {
        // The files that a model refers to are shown only to the user who opened it, so allow any path.
        let options = ModelOptions::new().with_root("/");
        let (model, name) = match &path {
            Some(path) => (Model::from_file(device, path, &options)?, path.file_name()),
            None => (Model::new(device, &octopus::data())?, None),
        };
        let bounds = reach(&model)?;
        // The octopus is round, and leaves the corners of its box empty.
        let fullness = if path.is_some() { 1.0 } else { 0.62 };
        let home = Orbit::framing(bounds.size().normalize_or_zero() * 2.0 * fullness);
        Ok(Self {
            name: name.map_or("Octopus".into(), |name| name.to_string_lossy().into_owned()),
            bounds,
            subject: Subject::new(&model)?,
            orbit: home,
            home,
            stage: Stage::new(device)?,
            fill_mode: FillMode::Solid,
            shows_sky: false,
            font: SpriteFont::built_in(15.0 * device.display_scale())?,
            last_frame: None,
            frame_seconds: None,
        })
    }

    /// Scales the model to fit a sphere of radius 1 around the origin.
    fn world(&self) -> Mat4 {
        let scale = 2.0 / self.bounds.size().length().max(1e-9);
        Mat4::from_scale(Vec3::splat(scale)) * Mat4::from_translation(-self.bounds.center())
    }

    fn projection(&self, device: &GraphicsDevice) -> Mat4 {
        let size = device.logical_size().as_vec2().max(vec2(1.0, 1.0));
        self.orbit.projection(size.x / size.y)
    }

    /// Measures the smoothed real frame time. In an unpaced run, game time is simulated.
    fn time_frame(&mut self) {
        let now = Instant::now();
        if let Some(last) = self.last_frame.replace(now) {
            let seconds = (now - last).as_secs_f32();
            let smooth = self.frame_seconds.get_or_insert(seconds);
            *smooth += (seconds - *smooth) * 0.1;
        }
    }

    fn draw_text(&self, device: &mut GraphicsDevice) -> Result<()> {
        let (size, margin) = (device.logical_size().as_vec2(), self.font.line_spacing());
        let labels = "model\ntriangles\nnodes\nsize\nclip\nmorph\nvariant\nmouse\nframe\ndriver";
        let model = self.subject.look.model();
        let values = [
            self.name.clone(),
            model.triangle_count().to_string(),
            model.nodes().len().to_string(),
            self.bounds.size().to_array().map(|side| format!("{side:.2}")).join(" × "),
            self.subject.describe()?.join("\n"),
            self.frame_seconds.map_or("-".into(), |seconds| {
                format!("{:.1} ms, {} draws", seconds * 1000.0, device.statistics().draws)
            }),
            format!("{:?}, {}× MSAA", device.driver(), device.samples()),
        ];
        let help = self.font.wrap(HELP, (size.x - margin * 2.0).max(0.0))?;
        let (bright, dim) = (Color::rgb(226, 234, 244), Color::rgb(128, 150, 178));

        let mut batch = SpriteBatch::begin(device, SpriteOptions::new())?;
        for (text, at, color) in [
            (labels, vec2(margin, margin), dim),
            (&values.join("\n"), vec2(margin * 2.0 + self.font.measure(labels)?.x, margin), bright),
            (&help, vec2(margin, size.y - margin - self.font.measure(&help)?.y), dim),
        ] {
            batch.draw_string(&self.font, text, Sprite::at(at).with_color(color))?;
        }
        Ok(batch.end()?)
    }
}

fn reach(model: &Model) -> Result<BoundingBox> {
    let mut pose = model.rest_pose();
    let mut all = model.bounds(&pose)?;
    for (clip, step) in model.clips().iter().flat_map(|clip| (0..8u8).map(move |step| (clip, step)))
    {
        pose.sample(clip, clip.duration() * f32::from(step) / 7.0)?;
        all = all.union(model.bounds(&pose)?);
    }
    Ok(all)
}

impl Game for Viewer {
    fn update(&mut self, context: &mut Context) -> Result<()> {
        let pressed = |key| context.keyboard().was_pressed(key);
        if pressed(Key::W) {
            let solid = self.fill_mode == FillMode::Solid;
            self.fill_mode = if solid { FillMode::WireFrame } else { FillMode::Solid };
        }
        self.shows_sky ^= pressed(Key::S);
        if pressed(Key::F) {
            self.orbit = self.home;
        }
        self.orbit.steer(context.mouse());
        self.subject.update(context.keyboard(), context.time().elapsed_seconds())?;
        let (pointer, device) = (context.mouse().position(), context.device());
        let camera = self.projection(device) * self.orbit.view();
        let ray = pointer.and_then(|pointer| device.viewport().ray(pointer, camera));
        Ok(self.subject.point_at(self.world(), ray)?)
    }

    fn draw(&mut self, device: &mut GraphicsDevice, _: GameTime) -> Result<()> {
        self.time_frame();
        device.clear(stage::BACKDROP)?;
        device.set_rasterizer_state(RasterizerState::default().with_fill_mode(self.fill_mode))?;
        // A model's own lights are in its own units, which the scaling would make far too bright.
        let options = SceneOptions::new(self.orbit.view(), self.projection(device))
            .with_model_lights(false)
            .with_lights(&[stage::SUN])
            .with_shadows(
                ShadowOptions::new()
                    .with_cascades(2)
                    .with_distance(Some(self.orbit.distance + 2.5)),
            )
            .with_environment_intensity(0.7)
            .with_sky(self.shows_sky);
        let mut batch = ModelBatch::begin(device, options)?;
        self.stage.draw(&mut batch, self.world().transform_point3(self.bounds.min).y)?;
        batch.draw(&self.subject.look, self.subject.player.pose(), self.world())?;
        batch.end()?;
        self.draw_text(device)
    }
}

fn main() -> ExitCode {
    let options = GameOptions::new("Viewer", 1280, 720).with_time_step(TimeStep::Variable);
    let options = options.with_profile(Profile::Extended).with_device(|device| {
        device.with_presentation_mode(PresentationMode::NativeBackBuffer).with_samples(4)
    });
    common::run_with_file(options, Viewer::new)
}

//! Tunes a lit model from a panel. Drag beside the panel to rotate the model.

#[path = "../../../examples/common/mod.rs"]
mod common;
#[path = "../../../examples/meshes/mod.rs"]
mod meshes;

use std::process::ExitCode;

use cna_llgl::anyhow::Result;
use cna_llgl::game::{Context, Game, GameOptions, GameTime, MouseButton};
use cna_llgl::glam::{Mat4, Vec2, Vec3, camera::rh, vec3};
use cna_llgl::*;
use cna_llgl_egui::{Egui, egui};

use meshes::{Mesh, Shape};

const TOP_VIEW_SIDE: u32 = 200;

struct Panel {
    gui: Egui,
    knot: Mesh,
    effect: PbrEffect,
    name: String,
    spins: bool,
    turn: Vec2,
    /// The key light's angle about the model, in degrees.
    sun: f32,
    top_view: RenderTarget2D,
    top_view_id: egui::TextureId,
}

impl Panel {
    fn new(device: &mut GraphicsDevice) -> Result<Self> {
        let options = RenderTargetOptions::new().with_depth_format(DepthFormat::Depth24);
        let top_view = RenderTarget2D::new(device, TOP_VIEW_SIDE, TOP_VIEW_SIDE, options)?;
        let mut gui = Egui::new();
        let top_view_id = gui.register_texture(&top_view, SamplerState::LINEAR_CLAMP);
        let mut effect = PbrEffect::default();
        (effect.diffuse_color, effect.metallic_factor, effect.roughness_factor) =
            (vec3(0.8, 0.25, 0.1), 0.1, 0.4);
        effect.lighting.lights[0].diffuse_color *= 2.5;
        let (knot, name) = (Shape::knot(240, 24).upload(device)?, "Copper knot".to_owned());
        Ok(Self {
            gui,
            knot,
            effect,
            name,
            spins: true,
            turn: Vec2::ZERO,
            sun: 40.0,
            top_view,
            top_view_id,
        })
    }

    fn draw_knot(
        &mut self,
        device: &mut GraphicsDevice,
        eye: Vec3,
        up: Vec3,
        shift: f32,
    ) -> Result<()> {
        let lens = rh::proj::directx::perspective(0.7, device.viewport().aspect_ratio(), 0.1, 50.0);
        self.effect.view = rh::view::look_at_mat4(eye, Vec3::ZERO, up);
        self.effect.projection = Mat4::from_translation(Vec3::X * shift) * lens;
        device.clear(Color::rgb(38, 44, 58))?;
        Ok(device.draw_primitives(&self.effect, self.knot.primitives())?)
    }
}

impl Game for Panel {
    fn update(&mut self, context: &mut Context) -> Result<()> {
        let mut fullscreen = context.is_fullscreen();
        self.gui.run(context, |ui| {
            egui::Panel::left("controls").show(ui, |ui| {
                ui.heading("Material");
                ui.text_edit_singleline(&mut self.name);
                ui.horizontal(|ui| {
                    ui.color_edit_button_rgb(self.effect.diffuse_color.as_mut());
                    ui.label("Base colour");
                });
                ui.add(
                    egui::Slider::new(&mut self.effect.metallic_factor, 0.0..=1.0).text("Metallic"),
                );
                ui.add(
                    egui::Slider::new(&mut self.effect.roughness_factor, 0.05..=1.0)
                        .text("Roughness"),
                );
                ui.separator();
                ui.heading("Scene");
                ui.add(egui::Slider::new(&mut self.sun, -180.0..=180.0).suffix("°").text("Sun"));
                ui.checkbox(&mut self.spins, "Spin");
                ui.checkbox(&mut fullscreen, "Full screen");
                ui.separator();
                ui.label(format!("{}, from above", self.name));
                ui.image((self.top_view_id, egui::Vec2::splat(TOP_VIEW_SIDE as f32)));
            });
        })?;
        context.set_fullscreen(fullscreen)?;

        if !self.gui.wants_pointer() && context.mouse().is_down(MouseButton::Left) {
            self.turn += context.mouse().motion() * 0.01;
        } else if self.spins {
            self.turn.x += 0.4 * context.time().elapsed_seconds();
        }
        Ok(())
    }

    fn draw(&mut self, device: &mut GraphicsDevice, _: GameTime) -> Result<()> {
        let (sin, cos) = self.sun.to_radians().sin_cos();
        self.effect.lighting.lights[0].direction = -vec3(sin, 0.8, cos);
        self.effect.world = Mat4::from_rotation_x(self.turn.y) * Mat4::from_rotation_y(self.turn.x);

        device.set_render_target(&self.top_view)?;
        self.draw_knot(device, Vec3::Y * 3.6, Vec3::NEG_Z, 0.0)?;
        device.set_back_buffer()?;
        self.draw_knot(device, Vec3::Z * 3.6, Vec3::Y, 0.27)?;
        self.gui.paint(device)
    }
}

fn main() -> ExitCode {
    common::run(GameOptions::new("Panel", 960, 540), Panel::new)
}

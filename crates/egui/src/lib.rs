//! [egui] in a `cna_llgl` game: menus, options screens and tools.
//!
//! Call [`Egui::run`] in each update that shows a UI, and [`Egui::paint`] at the end of the draw. Painting works in
//! the default profile, and restores the device's render states.
//!
//! ```no_run
//! use cna_llgl::game::{self, Context, Game, GameOptions, GameTime};
//! use cna_llgl::{Color, GraphicsDevice, anyhow::Result};
//! use cna_llgl_egui::{Egui, egui};
//!
//! struct Menu {
//!     gui: Egui,
//!     name: String,
//! }
//!
//! impl Game for Menu {
//!     fn update(&mut self, context: &mut Context) -> Result<()> {
//!         self.gui.run(context, |ui| {
//!             egui::Window::new("Name").show(ui, |ui| ui.text_edit_singleline(&mut self.name));
//!         })
//!     }
//!
//!     fn draw(&mut self, device: &mut GraphicsDevice, _: GameTime) -> Result<()> {
//!         device.clear(Color::CORNFLOWER_BLUE)?;
//!         self.gui.paint(device)
//!     }
//! }
//!
//! game::run(GameOptions::new("Menu", 800, 480), |_| Ok(Menu { gui: Egui::new(), name: String::new() }))?;
//! # Ok::<(), cna_llgl::anyhow::Error>(())
//! ```

#![forbid(unsafe_code)]

mod area;
mod input;
mod output;
mod painter;
mod textures;

use cna_llgl::anyhow::Result;
use cna_llgl::game::{Context, UpdateId};
use cna_llgl::{GraphicsDevice, SamplerState, Texture2D};
pub use egui;
use egui::epaint::ClippedShape;
use egui::{ClippedPrimitive, TextureId};

use self::area::Area;
use self::input::Input;
use self::output::Desktop;
pub use self::painter::Painter;

/// An egui context, connected to a game's input, window and graphics device.
///
/// The UI covers the window, except for any letterbox bars. One egui point is one window point, so the UI follows
/// the display scale and not the game's virtual resolution.
#[derive(Debug, Default)]
pub struct Egui {
    context: egui::Context,
    input: Input,
    desktop: Desktop,
    painter: Painter,
    frame: Option<Frame>,
}

/// The output of the last run.
#[derive(Debug)]
struct Frame {
    update: UpdateId,
    /// Empty once the first paint has tessellated them.
    shapes: Vec<ClippedShape>,
    primitives: Vec<ClippedPrimitive>,
    pixels_per_point: f32,
}

impl Egui {
    /// Creates a context with egui's default fonts and style.
    pub fn new() -> Self {
        Self::default()
    }

    /// egui's context, for its style, fonts and zoom.
    pub fn context(&self) -> &egui::Context {
        &self.context
    }

    /// Runs one egui frame: passes this update's input to egui, and calls `build`, possibly more than once, to lay
    /// out the UI.
    ///
    /// It then applies egui's output: it copies text, opens links in the browser, and sets the cursor and the input
    /// method.
    ///
    /// While the pointer is locked, egui receives no mouse input.
    ///
    /// # Errors
    ///
    /// The errors of [`Painter::update_textures`], the window and the clipboard. A request to copy an image is an
    /// error.
    pub fn run(&mut self, context: &mut Context, build: impl FnMut(&mut egui::Ui)) -> Result<()> {
        let scale = context.device().display_scale() * self.context.zoom_factor();
        let area = Area::of_back_buffer(context.device(), scale);
        let mut output = self.context.run_ui(self.input.take(context, &area)?, build);
        self.painter.update_textures(context.device(), &mut output.textures_delta)?;
        self.frame = Some(Frame {
            update: context.update_id(),
            shapes: output.shapes,
            primitives: Vec::new(),
            pixels_per_point: output.pixels_per_point,
        });
        self.desktop.apply(context, &area, output.platform_output)
    }

    /// Draws the UI from the last [`run`](Self::run). An update that skips `run` hides it.
    ///
    /// # Errors
    ///
    /// The errors of [`Painter::paint`].
    pub fn paint(&mut self, device: &mut GraphicsDevice) -> Result<()> {
        self.frame.take_if(|frame| !frame.update.is_latest());
        let Some(frame) = &mut self.frame else {
            self.painter.release_freed();
            return Ok(());
        };
        if !frame.shapes.is_empty() {
            let shapes = std::mem::take(&mut frame.shapes);
            frame.primitives = self.context.tessellate(shapes, frame.pixels_per_point);
        }
        self.painter.paint_repeatably(device, &frame.primitives, frame.pixels_per_point)
    }

    /// Whether the pointer is over the UI or dragging a widget. The game should then ignore the mouse.
    pub fn wants_pointer(&self) -> bool {
        self.context.egui_wants_pointer_input()
    }

    /// Whether a widget, such as a text field, has keyboard focus. The game should then ignore the keyboard.
    pub fn wants_keyboard(&self) -> bool {
        self.context.egui_wants_keyboard_input()
    }

    /// Registers a texture for egui to display. See [`Painter::register_texture`].
    pub fn register_texture(&mut self, texture: &Texture2D, sampler: SamplerState) -> TextureId {
        self.painter.register_texture(texture, sampler)
    }

    /// Unregisters a texture. See [`Painter::unregister_texture`].
    pub fn unregister_texture(&mut self, id: TextureId) -> bool {
        self.painter.unregister_texture(id)
    }
}

/// Compiles the manual's snippet.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/egui.md")]
struct Manual;

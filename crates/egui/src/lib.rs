//! [egui] in a `cna_llgl` game: menus, options screens and tools.
//!
//! Call [`Egui::run`] in each update that has an interface, and [`Egui::paint`] at the end of the
//! draw. It works in the default profile, and leaves the device's states as it found them.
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
use cna_llgl::game::Context;
use cna_llgl::{GraphicsDevice, SamplerState, Texture2D};
pub use egui;
use egui::TextureId;
use egui::epaint::ClippedShape;

use self::area::Area;
use self::input::Input;
use self::output::Desktop;
pub use self::painter::Painter;

/// An egui context, joined to a game's window and device.
///
/// The interface covers the game's picture, without any bars beside it. One of egui's points is one
/// of the window's, so it follows the display's scale and not the game's virtual size.
#[derive(Debug, Default)]
pub struct Egui {
    context: egui::Context,
    input: Input,
    desktop: Desktop,
    painter: Painter,
    /// The last run's shapes and pixels to a point, until they are painted.
    frame: Option<(Vec<ClippedShape>, f32)>,
}

impl Egui {
    /// A context with egui's own fonts and style.
    pub fn new() -> Self {
        Self::default()
    }

    /// egui's context, for its style, fonts and zoom.
    pub fn context(&self) -> &egui::Context {
        &self.context
    }

    /// Gives egui this update's input and has `build` lay the interface out, perhaps more than once.
    /// It then copies what egui has copied, opens links with `xdg-open`, and sets the cursor and the
    /// input method as egui asks.
    ///
    /// While the pointer is locked, egui sees none.
    ///
    /// # Errors
    ///
    /// Those of [`Painter::update_textures`], and of the window and the clipboard. A request to copy
    /// an image is an error.
    pub fn run(&mut self, context: &mut Context, build: impl FnMut(&mut egui::Ui)) -> Result<()> {
        let scale = context.device().display_scale() * self.context.zoom_factor();
        let area = Area::of_picture(context.device(), scale);
        let mut output = self.context.run_ui(self.input.take(context, &area)?, build);
        self.painter.update_textures(context.device(), &mut output.textures_delta)?;
        self.frame = Some((output.shapes, output.pixels_per_point));
        self.desktop.apply(context, &area, output.platform_output)
    }

    /// Draws what the last [`run`](Self::run) laid out, once. So an update that does not run hides
    /// the interface.
    ///
    /// # Errors
    ///
    /// Those of [`Painter::paint`].
    pub fn paint(&mut self, device: &mut GraphicsDevice) -> Result<()> {
        let Some((shapes, scale)) = self.frame.take() else { return Ok(()) };
        self.painter.paint(device, &self.context.tessellate(shapes, scale), scale)
    }

    /// Whether the pointer is over the interface, or dragging a part of it. The game should then
    /// leave the mouse alone.
    pub fn wants_pointer(&self) -> bool {
        self.context.egui_wants_pointer_input()
    }

    /// Whether a field or another widget has the keyboard. The game should then leave the keys alone.
    pub fn wants_keyboard(&self) -> bool {
        self.context.egui_wants_keyboard_input()
    }

    /// See [`Painter::register_texture`].
    pub fn register_texture(&mut self, texture: &Texture2D, sampler: SamplerState) -> TextureId {
        self.painter.register_texture(texture, sampler)
    }

    /// See [`Painter::unregister_texture`].
    pub fn unregister_texture(&mut self, id: TextureId) -> bool {
        self.painter.unregister_texture(id)
    }
}

/// Compiles the manual's snippet.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/egui.md")]
struct Manual;

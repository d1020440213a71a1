//! What a game asks for before it starts.

use glam::{IVec2, UVec2};
use winit::dpi::{LogicalSize, PhysicalPosition};
use winit::window::WindowAttributes;

use super::TimeStep;
use super::frame::{check_position, check_size, check_title};
use crate::error::Result;
use crate::graphics::{DeviceOptions, DriverKind, Profile};
use crate::platform::{Window, WindowSystem};
use crate::storage::Storage;

/// The window, device and time step that [`run`](super::run) sets up.
///
/// ```
/// use cna_llgl::PresentationMode;
/// use cna_llgl::game::{GameOptions, TimeStep};
///
/// // A 320x180 picture in a 1280x720 window.
/// let options = GameOptions::new("Pixels", 1280, 720)
///     .with_time_step(TimeStep::Variable)
///     .with_device(|device| {
///         device.with_virtual_size(320, 180).with_presentation_mode(PresentationMode::Letterbox)
///     });
/// ```
#[derive(Clone, Debug)]
#[must_use]
#[doc(alias = "GraphicsDeviceManager")]
pub struct GameOptions {
    pub(super) title: String,
    pub(super) size: UVec2,
    pub(super) resizable: bool,
    pub(super) position: Option<IVec2>,
    pub(super) borderless: bool,
    pub(super) fullscreen: bool,
    pub(super) time_step: TimeStep,
    pub(super) device: DeviceOptions,
    pub(super) error_report: Option<Storage>,
}

impl GameOptions {
    /// A resizable window of this size in points (pixels divided by the display's scale), with 60
    /// fixed steps a second. Each side must be 1 to 16384, and the title must hold no NUL.
    ///
    /// The size is also the device's virtual size, so the picture scales with the window.
    pub fn new(title: impl Into<String>, width: u32, height: u32) -> Self {
        Self {
            title: title.into(),
            size: UVec2::new(width, height),
            resizable: true,
            position: None,
            borderless: false,
            fullscreen: false,
            time_step: TimeStep::default(),
            device: DeviceOptions::new(width, height).with_virtual_size(width, height),
            error_report: None,
        }
    }

    /// Whether the user may resize the window.
    pub fn with_resizable(self, resizable: bool) -> Self {
        Self { resizable, ..self }
    }

    /// Where the window's frame opens, in the desktop's pixels. By default the desktop chooses, and a
    /// Wayland desktop always does.
    pub fn with_position(self, position: IVec2) -> Self {
        Self { position: Some(position), ..self }
    }

    /// Whether the window opens with no title bar or border.
    pub fn with_borderless(self, borderless: bool) -> Self {
        Self { borderless, ..self }
    }

    /// Whether the window opens in full screen. Its size is then the one to come back to.
    pub fn with_fullscreen(self, fullscreen: bool) -> Self {
        Self { fullscreen, ..self }
    }

    /// How game time follows real time.
    pub fn with_time_step(self, time_step: TimeStep) -> Self {
        Self { time_step, ..self }
    }

    /// The device's profile, which is [`Profile::Cna`] by default.
    #[doc(alias = "GraphicsProfile")]
    pub fn with_profile(self, profile: Profile) -> Self {
        self.with_device(|device| device.with_profile(profile))
    }

    /// Changes the device's options. The size of the back buffer always follows the window.
    pub fn with_device(self, change: impl FnOnce(DeviceOptions) -> DeviceOptions) -> Self {
        Self { device: change(self.device), ..self }
    }

    /// Shows the player an error or a panic that ends the game, in a message box that needs no OpenGL. It is
    /// also added to `errors.log` in `storage`, with the adapter and the driver. Once the box is closed,
    /// [`run`](super::run) returns the error or passes the panic on, as it does without this.
    ///
    /// It covers opening the window, `load`, and every update and draw. So open the game's content and its
    /// saves inside `load`.
    #[doc(alias("MessageBox", "crash"))]
    pub fn with_error_report(self, storage: &Storage) -> Self {
        Self { error_report: Some(storage.clone()), ..self }
    }

    /// Opens the window, hidden.
    pub(super) fn open_window(&self) -> Result<Window> {
        check_title(&self.title)?;
        check_size(self.size)?;
        self.position.map_or(Ok(()), check_position)?;
        let mut attributes = WindowAttributes::default()
            .with_title(&self.title)
            .with_inner_size(LogicalSize::new(self.size.x, self.size.y))
            .with_resizable(self.resizable)
            .with_decorations(!self.borderless)
            .with_visible(false);
        attributes.position = self.position.map(|at| PhysicalPosition::new(at.x, at.y).into());
        let system = match self.device.chosen_driver(DriverKind::DEFAULT)? {
            DriverKind::BuiltIn => WindowSystem::Native,
            DriverKind::Llgl => WindowSystem::ForLlgl,
        };
        Window::open(attributes, system)
    }
}

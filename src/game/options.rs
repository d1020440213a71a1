//! A game's start-up options.

use glam::{IVec2, UVec2};
use winit::dpi::{LogicalSize, PhysicalPosition};
use winit::window::WindowAttributes;

use super::TimeStep;
use super::window::{check_position, check_size, check_title};
use crate::error::Result;
use crate::graphics::{DeviceOptions, DriverKind, Profile};
use crate::platform::{Window, WindowSystem};
use crate::storage::Storage;

/// The window, graphics device and time step settings for [`run`](super::run).
///
/// ```
/// use cna_llgl::PresentationMode;
/// use cna_llgl::game::{GameOptions, TimeStep};
///
/// // A 320x180 virtual resolution in a 1280x720 window.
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
    /// Options for a resizable window of this size in points (pixels divided by the display scale), with a fixed
    /// step of 1/60 s.
    ///
    /// Width and height must be 1 to 16,384. The title must be at most 65,536 bytes, with no NUL character.
    ///
    /// The size is also the device's virtual resolution, so the rendering scales with the window.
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

    /// Sets whether the user may resize the window. The default is `true`.
    pub fn with_resizable(self, resizable: bool) -> Self {
        Self { resizable, ..self }
    }

    /// Sets the initial position of the window frame, in desktop pixels from −32,768 to 32,767.
    ///
    /// By default the system chooses. Wayland always does.
    pub fn with_position(self, position: IVec2) -> Self {
        Self { position: Some(position), ..self }
    }

    /// Sets whether the window opens without a title bar or border. The default is `false`.
    pub fn with_borderless(self, borderless: bool) -> Self {
        Self { borderless, ..self }
    }

    /// Sets whether the window opens in borderless fullscreen. The default is `false`.
    ///
    /// Leaving fullscreen restores the size passed to [`new`](Self::new).
    pub fn with_fullscreen(self, fullscreen: bool) -> Self {
        Self { fullscreen, ..self }
    }

    /// Sets the time step. The default is a fixed step of 1/60 s.
    pub fn with_time_step(self, time_step: TimeStep) -> Self {
        Self { time_step, ..self }
    }

    /// Sets the device's profile. The default is [`Profile::Cna`].
    #[doc(alias = "GraphicsProfile")]
    pub fn with_profile(self, profile: Profile) -> Self {
        self.with_device(|device| device.with_profile(profile))
    }

    /// Changes the graphics device's options. The back buffer's size always follows the window's.
    pub fn with_device(self, change: impl FnOnce(DeviceOptions) -> DeviceOptions) -> Self {
        Self { device: change(self.device), ..self }
    }

    /// Reports an error or panic that ends the game in a message box, and appends it to `errors.log` in `storage`.
    ///
    /// The box needs no OpenGL, and the log entry names the adapter and its driver. Once the box is closed,
    /// [`run`](super::run) returns the error or resumes the panic as usual.
    ///
    /// The report covers opening the window, `load`, and every update and draw, so open the game's content and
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

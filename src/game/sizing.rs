//! Keeps the back buffer and the window at one size, whichever of them is changed.

use std::time::{Duration, Instant};

use glam::UVec2;
use winit::dpi::PhysicalSize;
use winit::window::Fullscreen;

use super::window::Window;
use crate::error::Result;
use crate::graphics::GraphicsDevice;
use crate::platform::MAX_SURFACE_SIDE;

/// How long a window manager gets to answer a request for a size. A refusal may never come.
const PATIENCE: Duration = Duration::from_millis(250);
const LARGEST: UVec2 = UVec2::splat(MAX_SURFACE_SIDE);

#[derive(Debug)]
pub(super) struct Sizing {
    resizable: bool,
    /// What the back buffer was last set to from the window.
    followed: UVec2,
    /// The size to come back to from full screen.
    windowed: UVec2,
    /// Whether the game has asked for that size since it went full screen.
    asked_while_fullscreen: bool,
    /// A size that the window manager has not given, and is not waited for again.
    refused: Option<UVec2>,
}

fn physical(size: UVec2) -> PhysicalSize<u32> {
    PhysicalSize::new(size.x, size.y)
}

impl Sizing {
    /// Gives a window that is not yet shown its size in pixels.
    pub fn new(window: &Window, size: UVec2, resizable: bool) -> Result<Self> {
        let size = size.clamp(UVec2::ONE, LARGEST);
        let this = Self {
            resizable,
            followed: size,
            windowed: size,
            asked_while_fullscreen: false,
            refused: None,
        };
        this.ask_for_windowed_size(window).map(|()| this)
    }

    /// Gives the back buffer the window's size. Of a window past the limit, it covers the top left.
    pub fn follow(&mut self, device: &mut GraphicsDevice, size: UVec2) -> Result<()> {
        let size = size.min(LARGEST);
        if std::mem::replace(&mut self.followed, size) != size {
            self.refused = None;
        }
        device.resize(size.x, size.y)
    }

    /// If the game has resized the device, asks for a window of that size and follows the answer.
    pub fn take_up_device_size(
        &mut self,
        window: &Window,
        device: &mut GraphicsDevice,
    ) -> Result<()> {
        let wanted = device.back_buffer_size();
        if wanted == self.followed {
            return Ok(());
        }
        if wanted.min_element() > 0 && self.refused != Some(wanted) {
            self.windowed = wanted;
            self.asked_while_fullscreen = window.is_fullscreen();
            if !self.asked_while_fullscreen {
                self.ask_for_windowed_size(window)?;
                let start = Instant::now();
                while window.size()? == self.followed && start.elapsed() < PATIENCE {
                    std::thread::sleep(Duration::from_millis(1));
                }
            }
        }
        self.follow(device, window.size()?)?;
        self.refused = (self.followed != wanted).then_some(wanted);
        Ok(())
    }

    pub fn set_fullscreen(&mut self, window: &Window, fullscreen: bool) -> Result<()> {
        if fullscreen == window.is_fullscreen() {
            return Ok(());
        }
        if fullscreen {
            if self.resizable {
                self.windowed = self.followed;
            }
            self.tell_limits(window, true)?;
            return window.request(|w| w.set_fullscreen(Some(Fullscreen::Borderless(None))));
        }
        window.request(|window| window.set_fullscreen(None))?;
        // Otherwise the window manager remembers the size, and whether it was maximised.
        if std::mem::take(&mut self.asked_while_fullscreen) || !self.resizable {
            self.ask_for_windowed_size(window)?;
        }
        Ok(())
    }

    fn ask_for_windowed_size(&self, window: &Window) -> Result<()> {
        self.tell_limits(window, false)?;
        window.request(|window| window.request_inner_size(physical(self.windowed))).map(drop)
    }

    /// A window manager does not fill the screen with a window whose limits forbid that size.
    fn tell_limits(&self, window: &Window, fullscreen: bool) -> Result<()> {
        let fixed = (!self.resizable && !fullscreen).then_some(self.windowed);
        window.request(|window| {
            window.set_min_inner_size(fixed.map(physical));
            window.set_max_inner_size(Some(physical(fixed.unwrap_or(LARGEST))));
        })
    }
}

//! The screens of the desktop.

use glam::{IVec2, UVec2};
use winit::monitor::MonitorHandle;

/// A monitor as it was when it was listed. Positions and sizes are in the desktop's pixels.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "DisplayMode")]
pub struct Monitor {
    /// Its name, such as `DP-1` or `\\.\DISPLAY1`. A game can store it to find the monitor again.
    pub name: String,
    /// Its top left corner.
    pub position: IVec2,
    /// Its size in the mode that it has.
    pub size: UVec2,
    /// In hertz, if the system tells it.
    pub refresh_rate: Option<f32>,
    /// Whether it is the desktop's main one.
    pub is_primary: bool,
}

impl Monitor {
    pub(super) fn of(handle: &MonitorHandle, primary: Option<&MonitorHandle>) -> Self {
        let millihertz = handle.refresh_rate_millihertz().filter(|&rate| rate > 0);
        Self {
            name: handle.name().unwrap_or_default(),
            position: <[i32; 2]>::from(handle.position()).into(),
            size: <[u32; 2]>::from(handle.size()).into(),
            refresh_rate: millihertz.map(|rate| rate as f32 / 1000.0),
            is_primary: primary == Some(handle),
        }
    }
}

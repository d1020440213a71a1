//! Monitors.

use glam::{IVec2, UVec2};
use winit::monitor::MonitorHandle;

/// A snapshot of a monitor's name, position and video mode.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "DisplayMode")]
pub struct Monitor {
    /// The system's name, such as `DP-1` or `\\.\DISPLAY1`. A game can save it to find the monitor again.
    pub name: String,
    /// The top left corner, in desktop pixels.
    pub position: IVec2,
    /// The current resolution, in pixels.
    pub size: UVec2,
    /// The refresh rate in hertz, if the system reports it.
    pub refresh_rate: Option<f32>,
    /// Whether this is the primary monitor.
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

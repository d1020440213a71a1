//! The LLGL binding alone, on a real LLGL and a real display.

#![cfg(feature = "llgl")]

mod buffers;
mod caches;
#[path = "../common/child.rs"]
mod child;
mod commands;
mod compute;
mod conditions;
mod debugging;
mod draws;
mod indirect;
mod lifetime;
#[path = "../common/names.rs"]
mod names;
mod null;
mod output;
mod pipelines;
mod quirks;
mod random;
mod resources;
mod rig;
mod secondary;
mod stages;
mod states;
mod storage;
mod stream_output;
mod surfaces;
mod system;
mod targets;
mod textures;
#[cfg(windows)]
#[path = "../common/tool.rs"]
mod tool;
mod transfers;
mod views;
#[allow(dead_code, reason = "the other suites use the rest")]
#[cfg_attr(target_os = "linux", path = "../common/x11_window.rs")]
#[cfg_attr(windows, path = "../common/win32_window.rs")]
mod window;
#[cfg(target_os = "linux")]
mod x11;

//! Chooses the GLX visual, which decides a window's depth, stencil and samples.

use std::ffi::c_int;

use x11_dl::glx;
use x11_dl::xlib::XVisualInfo;

use super::connection::Connection;
use crate::descriptor::closest_sample_count;
use crate::error::{Result, error};

/// A double-buffered RGBA8 visual with 24 bits of depth and 8 of stencil.
#[derive(Clone, Copy)]
pub(super) struct Visual {
    pub info: XVisualInfo,
    pub samples: u32,
    /// Some drivers resolve the samples of such a window as sRGB, whatever the context says.
    srgb_capable: bool,
}

/// The visual whose sample count is closest to `samples`.
pub(super) fn choose(connection: &Connection, screen: c_int, samples: u32) -> Result<Visual> {
    let visuals = candidates(connection, screen);
    let samples = closest_sample_count(visuals.iter().map(|visual| visual.samples), samples);
    let fitting = visuals.into_iter().filter(|visual| visual.samples == samples);
    // A compositor would blend a 32-bit window with the desktop.
    fitting.min_by_key(|visual| (visual.info.depth, visual.srgb_capable)).ok_or_else(|| {
        let name = &connection.name;
        error!(Surface, "X display {name:?} has no GLX visual with RGBA8, depth 24 and stencil 8")
    })
}

fn candidates(connection: &Connection, screen: c_int) -> Vec<Visual> {
    const SIZES: [[c_int; 2]; 6] = [
        [glx::GLX_RED_SIZE, 8],
        [glx::GLX_GREEN_SIZE, 8],
        [glx::GLX_BLUE_SIZE, 8],
        [glx::GLX_ALPHA_SIZE, 8],
        [glx::GLX_DEPTH_SIZE, 24],
        [glx::GLX_STENCIL_SIZE, 8],
    ];
    const GLX_FRAMEBUFFER_SRGB_CAPABLE: c_int = 0x20B2;
    const KIND: [[c_int; 2]; 3] =
        [[glx::GLX_DOUBLEBUFFER, 1], [glx::GLX_X_VISUAL_TYPE, glx::GLX_TRUE_COLOR], [0, 0]];

    let Connection { xlib, glx, display, .. } = *connection;
    let wanted = [SIZES.as_flattened(), KIND.as_flattened()].concat();
    let mut visuals: Vec<Visual> = Vec::new();
    let mut count: c_int = 0;
    // SAFETY: the display is open and `wanted` ends in 0. GLX returns null or `count` configs, and
    // null or one `XVisualInfo` for each; both are ours to free, and the copy points only at the
    // display's own `Visual`.
    unsafe {
        let configs = (glx.glXChooseFBConfig)(display, screen, wanted.as_ptr(), &mut count);
        if configs.is_null() {
            return visuals;
        }
        for &config in std::slice::from_raw_parts(configs, count as usize) {
            let info = (glx.glXGetVisualFromFBConfig)(display, config);
            if info.is_null() {
                continue;
            }
            // Several configs may share one visual, and LLGL creates its context from the visual, so the visual is
            // queried. An attribute that the display does not know stays 0.
            let get = |attribute: c_int| {
                let mut value: c_int = 0;
                (glx.glXGetConfig)(display, info, attribute, &mut value);
                value
            };
            let sizes_fit = SIZES.iter().all(|&[attribute, size]| get(attribute) == size);
            if sizes_fit && get(glx::GLX_DOUBLEBUFFER) != 0 {
                visuals.push(Visual {
                    info: *info,
                    samples: get(glx::GLX_SAMPLES).max(1) as u32,
                    srgb_capable: get(GLX_FRAMEBUFFER_SRGB_CAPABLE) != 0,
                });
            }
            (xlib.XFree)(info.cast());
        }
        (xlib.XFree)(configs.cast());
    }
    visuals
}

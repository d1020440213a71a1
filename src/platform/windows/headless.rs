//! Contexts that show nothing. Windows has none without a window, and lets no program choose among its
//! adapters, so this is a hidden window on the one that the system has picked.

use super::pixel_format::OpenGl;
use crate::error::Result;
use crate::opengl::Identity;
use crate::platform::context::Drawable;

/// A hidden window is as good for LLGL.
pub const SUITS_LLGL: bool = true;

/// Each adapter, with its number.
pub fn adapters() -> Result<Vec<(usize, Identity)>> {
    Ok(vec![(0, OpenGl::get()?.identity.clone())])
}

pub(in crate::platform) fn open(_number: Option<usize>) -> Result<Drawable> {
    super::hidden_context()
}

//! Headless contexts. Windows has no context without a window, and no way to choose an adapter, so this is a hidden
//! window on the adapter that the system has picked.

use super::pixel_format::OpenGl;
use crate::error::Result;
use crate::opengl::Identity;
use crate::platform::context::Drawable;

/// LLGL can use a hidden window too.
pub const SUITS_LLGL: bool = true;

/// Each adapter, with its number.
pub fn adapters() -> Result<Vec<(usize, Identity)>> {
    Ok(vec![(0, OpenGl::get()?.identity.clone())])
}

pub(in crate::platform) fn open(_number: Option<usize>) -> Result<Drawable> {
    super::hidden_context()
}

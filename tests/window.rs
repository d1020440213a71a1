//! Parity and multisampling again, in a window that is shown. The other suites draw off screen.

mod common;
#[path = "parity/corpus.rs"]
mod corpus;
#[path = "../examples/scene/draw.rs"]
mod draw;
#[path = "../examples/scene/effect.rs"]
mod effect;
#[path = "../examples/scene/format.rs"]
mod format;
#[path = "extended/multisampling.rs"]
mod multisampling;
#[path = "effects/probes.rs"]
mod probes;

use cna_llgl::{DeviceOptions, GraphicsDevice, Result};
use common::shown_device as multisampled_device;
use common::window::Window;

fn open(options: DeviceOptions) -> Result<(GraphicsDevice, Window)> {
    let window = Window::new(options.size());
    Ok((window.open(options)?, window))
}

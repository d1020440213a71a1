//! Parity and multisampling again, in a window that is shown. The other suites draw off screen.

#[path = "../common/mod.rs"]
mod common;
#[path = "../parity/corpus.rs"]
mod corpus;
#[path = "../../examples/scene/draw.rs"]
mod draw;
#[path = "../../examples/scene/effect.rs"]
mod effect;
#[path = "../../examples/scene/format.rs"]
mod format;
#[path = "../extended/multisampling.rs"]
mod multisampling;
#[path = "../effects/probes.rs"]
mod probes;
#[cfg(all(target_os = "linux", feature = "wayland"))]
mod wayland;

use common::{open_shown as open, shown_device as multisampled_device};

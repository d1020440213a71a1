//! Validation of debug labels and debug groups.

use crate::error::{Result, ensure};

/// OpenGL guarantees labels of 256 bytes, including the NUL.
const MAX_NAME_BYTES: usize = 255;
/// OpenGL guarantees a stack of 64. One entry is the default group, and a deferred command buffer's groups nest
/// inside the immediate one's, so each gets half of the rest.
const MAX_GROUP_DEPTH: u32 = 31;

pub(crate) fn check_debug_name(name: &str) -> Result<()> {
    let length = name.len();
    ensure!(
        (1..=MAX_NAME_BYTES).contains(&length),
        OutOfRange,
        "a debug name of {length} bytes is outside the limit of 1 to {MAX_NAME_BYTES}"
    );
    ensure!(!name.contains('\0'), InvalidArgument, "the debug name {name:?} contains a NUL");
    Ok(())
}

/// Checks that a group can be pushed inside `depth` others.
pub(crate) fn check_debug_group(name: &str, depth: u32) -> Result<()> {
    check_debug_name(name)?;
    ensure!(
        depth < MAX_GROUP_DEPTH,
        OutOfRange,
        "the debug group {name:?} would exceed the limit of {MAX_GROUP_DEPTH} open groups"
    );
    Ok(())
}

//! Validates file names, so that they work on both Linux and Windows.

use crate::error::{Result, bail};

/// Leaves room for the temporary file's affixes within a file system's limit of 255 bytes.
const MAX_NAME_BYTES: usize = 200;

fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem)
        || port.is_some_and(|port| port.chars().count() == 1 && "0123456789¹²³".contains(port))
}

pub(super) fn check_name(name: &str) -> Result<()> {
    let length = name.len();
    if !(1..=MAX_NAME_BYTES).contains(&length) {
        bail!(
            InvalidArgument,
            "a file name of {length} bytes is outside the limit of 1 to {MAX_NAME_BYTES}"
        );
    }
    let fault = match name.chars().find(|&c| c.is_control() || r#"<>:"/\|?*"#.contains(c)) {
        Some(character) => format!("contains {character:?}"),
        None if name.starts_with('.') => "starts with a dot".to_owned(),
        None if name.ends_with(['.', ' ']) => "ends in a dot or a space".to_owned(),
        None if is_device(name) => "is a device name on Windows".to_owned(),
        None => return Ok(()),
    };
    bail!(InvalidArgument, "{name:?} cannot be a file name, since it {fault}")
}

//! The sources that only XNA's or MonoGame's own tools can build.

use std::path::Path;

use crate::error::{Error, error};

pub const UNBUILT: &[&str] = &["fx", "fbx", "x", "dae", "obj", "wma", "m4a", "wmv", "xap", "xml"];

/// Returns the error for a file with one of the `UNBUILT` extensions.
pub fn unbuilt(path: &Path) -> Option<Error> {
    let (name, stem) = (path.file_name()?.display(), path.file_stem()?.display());
    let (kind, advice) = match &*path.extension()?.to_str()?.to_ascii_lowercase() {
        "fx" => (
            "HLSL source",
            format!(
                "compile it with `fxc /T fx_2_0 /Fo \"{stem}.fxb\" \"{name}\"`, or with MonoGame's `mgfxc /Profile:OpenGL`"
            ),
        ),
        "fbx" | "x" | "dae" | "obj" => (
            "a model's source",
            format!(
                "build it to XNB with MonoGame's `mgcb`, or convert it for `Model` with `assimp export \"{name}\" \"{stem}.glb\"`"
            ),
        ),
        "wma" | "m4a" => {
            ("WMA or AAC sound", format!("convert it with `ffmpeg -i \"{name}\" \"{stem}.ogg\"`"))
        }
        "wmv" => ("a video", "video playback is not supported".to_owned()),
        "xap" => ("an XACT project", "load the sound files that it names".to_owned()),
        "xml" => (
            "XML content",
            "build it to XNB with MonoGame's `mgcb`, or read it as an `Asset` of your own"
                .to_owned(),
        ),
        _ => return None,
    };
    Some(error!(Unsupported, "this is {kind}, which cannot be built here; {advice}").in_file(path))
}

//! Finds a font by its family's name: among a game's files, among the installed fonts, or as a substitute.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use fontdb::{Database, FaceInfo, Source, Stretch, Style};

use crate::error::{Result, error};
use crate::text::Typeface;

/// The game's substitute typefaces, by font name.
#[derive(Clone, Default)]
pub struct Substitutes(HashMap<String, Typeface>);

/// Normalises a font name, so that "Segoe UI-Bold" and "SegoeUI bold" compare equal.
fn simplified(name: &str) -> String {
    name.chars().filter(|c| !" -_".contains(*c)).flat_map(char::to_lowercase).collect()
}

impl Substitutes {
    pub fn insert(&mut self, name: &str, typeface: Typeface) {
        self.0.insert(simplified(name), typeface);
    }

    pub fn get(&self, name: &str) -> Option<Typeface> {
        self.0.get(&simplified(name)).cloned()
    }
}

/// Returns the family's face that is closest to the style, or else the face with that PostScript name.
fn best(fonts: &Database, name: &str, [is_bold, is_italic]: [bool; 2]) -> Result<Option<Typeface>> {
    let wanted = simplified(name);
    let is_of_family =
        |face: &&FaceInfo| face.families.iter().any(|(own, _)| simplified(own) == wanted);
    let distance = |face: &&FaceInfo| {
        let weight = face.weight.0.abs_diff(if is_bold { 700 } else { 400 });
        (face.stretch != Stretch::Normal, (face.style != Style::Normal) != is_italic, weight)
    };
    let named = || {
        fonts
            .faces()
            .find(|face| simplified(&face.post_script_name).trim_end_matches("mt") == wanted)
    };
    let Some(face) = fonts.faces().filter(is_of_family).min_by_key(distance).or_else(named) else {
        return Ok(None);
    };
    let read = fonts
        .with_face_data(face.id, |bytes, index| Typeface::from_bytes(bytes)?.with_index(index));
    read.unwrap_or_else(|| Err(error!(Content, "the file of the font {name:?} cannot be read")))
        .map(Some)
}

pub fn among_files(files: Vec<Vec<u8>>, name: &str, style: [bool; 2]) -> Result<Option<Typeface>> {
    let mut fonts = Database::new();
    for bytes in files {
        fonts.load_font_source(Source::Binary(Arc::new(bytes)));
    }
    best(&fonts, name, style)
}

pub fn installed(name: &str, style: [bool; 2]) -> Result<Option<Typeface>> {
    static FONTS: LazyLock<Database> = LazyLock::new(|| {
        let mut fonts = Database::new();
        fonts.load_system_fonts();
        fonts
    });
    best(&FONTS, name, style)
}

//! A `.spritefont` file, which names a font and gives its size and style.

use crate::content::xml;
use crate::error::{Error, Result, bail, ensure, error};
use crate::text::font::SpriteFont;
use crate::text::{Synthesis, Typeface};

/// The content pipeline rasterises at 96 DPI.
const PIXELS_PER_POINT: f32 = 96.0 / 72.0;

pub struct FontDescription {
    pub font_name: String,
    /// Whether it is bold, and whether it is italic.
    pub style: [bool; 2],
    points: f32,
    spacing: f32,
    default_character: Option<char>,
}

impl FontDescription {
    pub fn parse(text: &str) -> Result<Self> {
        let document = xml::parse(text)?;
        let field = |name: &str| {
            let node = document.descendants().find(|node| node.has_tag_name(name))?;
            Some(
                node.children()
                    .filter(|child| child.is_text())
                    .filter_map(|child| child.text())
                    .collect::<String>(),
            )
        };
        let number = |name: &str| {
            let parse = |text: String| {
                text.trim()
                    .parse::<f32>()
                    .map_err(|_| error!(Content, "its {name} of {text:?} is not a number"))
            };
            field(name).map(parse).transpose()
        };
        let font_name = field("FontName").unwrap_or_default().trim().to_owned();
        ensure!(!font_name.is_empty(), Content, "it has no FontName");
        let Some(points) = number("Size")? else { bail!(Content, "it has no Size") };
        let mut style = [false; 2];
        for word in field("Style").unwrap_or_default().split([',', '|', ' ', '\t', '\r', '\n']) {
            match &*word.to_ascii_lowercase() {
                "" | "regular" => {}
                "bold" => style[0] = true,
                "italic" => style[1] = true,
                "bolditalic" => style = [true; 2],
                _ => bail!(Content, "its Style {word:?} is not Regular, Bold or Italic"),
            }
        }
        let given = field("DefaultCharacter").unwrap_or_default();
        let character = if given.trim().is_empty() {
            given.chars().take(1).collect()
        } else {
            given.trim().to_owned()
        };
        ensure!(
            character.chars().count() <= 1,
            Content,
            "its DefaultCharacter {given:?} is not one character"
        );
        let (spacing, default_character) =
            (number("Spacing")?.unwrap_or(0.0), character.chars().next());
        Ok(Self { font_name, style, points, spacing, default_character })
    }

    /// A style that the typeface lacks is synthesised, as Windows does for XNA.
    pub fn font(&self, typeface: &Typeface) -> Result<SpriteFont> {
        let [wants_bold, wants_italic] = self.style;
        let varied = typeface.with_axis("wght", 700.0).ok().filter(|_| wants_bold);
        let mut typeface = varied.unwrap_or_else(|| typeface.clone());
        let [is_bold, is_italic] = typeface.style();
        typeface.synthesis = Synthesis {
            is_emboldened: wants_bold && !is_bold,
            is_slanted: wants_italic && !is_italic,
            is_unkerned: true,
        };
        let mut font = SpriteFont::new(&typeface, self.points * PIXELS_PER_POINT)?;
        font.set_spacing(self.spacing)?;
        font.set_default_character(self.default_character).map_err(Error::in_content)?;
        Ok(font)
    }
}

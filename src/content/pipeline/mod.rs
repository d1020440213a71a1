//! Emulates XNA's content pipeline at load time, for source files that were never built to XNB.

mod font_description;
mod font_texture;
mod project;
mod system_fonts;
mod texture;
mod unbuilt;

pub(super) use self::font_description::FontDescription;
pub(super) use self::font_texture::FontTexture;
pub(super) use self::project::{Item, Project};
pub(super) use self::system_fonts::{Substitutes, among_files, installed};
pub(super) use self::texture::TextureProcessor;
pub(super) use self::unbuilt::{UNBUILT, unbuilt};

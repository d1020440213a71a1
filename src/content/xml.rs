//! The XML parsing that BMFont, `.spritefont` and `.contentproj` files share.

use roxmltree::Document;

use crate::error::{Result, error};

/// Parses XML. A syntax error carries its line number, and the parser's error as its source.
pub(super) fn parse(text: &str) -> Result<Document<'_>> {
    Document::parse(text).map_err(|e| {
        error!(Content, "its XML is damaged: {e}").with_line(e.pos().row as usize).caused_by(e)
    })
}

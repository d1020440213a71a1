//! The XML parsing that BMFont, `.spritefont` and `.contentproj` files share.

use roxmltree::Document;

use crate::error::{Result, error};

/// Parses XML, which may follow blank lines. A syntax error carries its line number, and the parser's error as its
/// source.
pub(super) fn parse(text: &str) -> Result<Document<'_>> {
    let document = text.trim_start();
    Document::parse(document).map_err(|e| {
        let skipped_lines = text[..text.len() - document.len()].matches('\n').count();
        let line = skipped_lines + e.pos().row as usize;
        error!(Content, "its XML is damaged: {e}").with_line(line).caused_by(e)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn blank_lines_before_the_declaration_count_towards_an_errors_line() {
        let error = super::parse("\r\n\r\n<?xml version='1.0'?>\r\n<a></b>").unwrap_err();
        assert_eq!(error.line(), Some(4));
    }
}

//! Splits a source into logical lines: line endings are normalised, continuations joined and comments removed.

/// A logical line, and the source line on which it begins.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Line {
    pub number: usize,
    pub text: String,
}

impl Line {
    /// What follows `#name`, if this is that directive.
    pub fn directive(&self, name: &str) -> Option<&str> {
        let rest = self.text.trim_start().strip_prefix('#')?.trim_start().strip_prefix(name)?;
        let goes_on = rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
        (!goes_on).then_some(rest.trim())
    }
}

/// A trailing backslash joins a line to the next. With `continues_comments` it does so in a `//` comment too,
/// as in the GLSL versions that have line continuation.
pub(super) fn split(source: &str, continues_comments: bool) -> Vec<Line> {
    let source = source.replace("\r\n", "\n").replace('\r', "\n");
    let mut lines: Vec<Line> = vec![Line { number: 1, text: String::new() }];
    let (mut number, mut rest): (usize, &str) = (1, &source);
    while let Some(next) = rest.chars().next() {
        let text = &mut lines.last_mut().expect("there is a first line").text;
        let (length, ends_line) = if rest.starts_with("\\\n") {
            (2, false)
        } else if rest.starts_with("//") {
            let mut ends = rest.match_indices('\n').map(|(at, _)| at);
            let end = ends.find(|&at| !(continues_comments && rest[..at].ends_with('\\')));
            (end.unwrap_or(rest.len()), false)
        } else if let Some(inside) = rest.strip_prefix("/*") {
            let Some(end) = inside.find("*/") else {
                // The compiler reports the unterminated comment.
                text.push_str("/*");
                break;
            };
            // A directive continues after the comment. Other code starts a new line, to keep its line number.
            let ends_line = inside[..end].contains('\n') && !text.trim_start().starts_with('#');
            text.push(' ');
            (end + 4, ends_line)
        } else {
            text.extend(Some(next).filter(|&next| next != '\n'));
            (next.len_utf8(), next == '\n')
        };
        number += rest[..length].matches('\n').count();
        rest = &rest[length..];
        if ends_line {
            lines.push(Line { number, text: String::new() });
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbered(source: &str, continues_comments: bool) -> Vec<String> {
        let lines = split(source, continues_comments).into_iter();
        lines.map(|Line { number, text }| format!("{number}:{text}")).collect()
    }

    #[test]
    fn comments_go_and_numbers_stay() {
        let lines = numbered("a/b // c\r/* d\r\né */e/**/f\n#if 1 /*\n*/ + \\\n2\ng", true);
        assert_eq!(lines, ["1:a/b ", "2: ", "3:e f", "4:#if 1   + 2", "7:g"]);
    }

    #[test]
    fn a_backslash_continues_a_comment_only_when_asked() {
        assert_eq!(numbered("// C:\\\na\nb", true), ["1:", "3:b"]);
        assert_eq!(numbered("// C:\\\na\nb", false), ["1:", "2:a", "3:b"]);
    }
}

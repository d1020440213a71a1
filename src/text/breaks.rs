//! Wraps paragraphs into lines.
//!
//! A paragraph is shaped once to choose the breaks. Each line is then reshaped on its own, because glyphs can
//! change at its ends, and is shortened if that makes it too wide.

use unicode_bidi::Direction;
use unicode_linebreak::{BreakClass, break_property, linebreaks};

use super::arrangement::{Arrangement, Cluster, Metrics};
use super::fallback::Kind;
use super::options::LayoutOptions;
use super::runs::{Paragraph, graphemes, paragraphs};
use super::shaper::Shaper;
use crate::error::Result;

/// How much narrower a line may be on its own than inside its paragraph, because of rounding.
const SLACK: f32 = 1.0;

/// Whether a line can start with a cluster.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Start {
    Never,
    /// Only if a word is too long for a line.
    Forced,
    Allowed,
}

/// Scratch buffers for wrapping, kept between calls to avoid allocation.
#[derive(Default)]
pub(super) struct Breaker {
    whole: Arrangement,
    starts: Vec<Start>,
}

impl Breaker {
    /// Like [`Arrangement::set`], but wraps the lines if `options` has a width.
    pub fn arrange(
        &mut self,
        shaper: &mut Shaper,
        metrics: Metrics,
        text: &str,
        options: LayoutOptions,
        out: &mut Arrangement,
    ) -> Result<()> {
        options.check()?;
        let Some(width) = options.width else { return out.set(shaper, metrics, text, options) };
        out.start(text)?;
        for range in paragraphs(text) {
            let paragraph = Paragraph::new(text, range.clone(), options.direction);
            self.whole.start("")?;
            shaper.shape(&paragraph, range, None, &mut self.whole)?;
            self.find_starts(&paragraph);
            self.add_lines(shaper, metrics, &paragraph, width, out)?;
        }
        out.finish(shaper, metrics, options);
        Ok(())
    }

    fn find_starts(&mut self, paragraph: &Paragraph<'_>) {
        let (text, range) = (paragraph.text, paragraph.range.clone());
        let mut forced = graphemes(text, range.clone()).map(|grapheme| grapheme.start).peekable();
        let allowed = allowed_breaks(&text[range.clone()]).map(|at| range.start + at);
        let mut allowed = allowed.filter(|&at| !ends_in_sign(&text[range.start..at])).peekable();
        self.starts.clear();
        self.starts.extend(self.whole.clusters.iter().map(|cluster| {
            // The shaper may have merged an invisible character into the cluster before or after it.
            let index = cluster.start as usize;
            let mut is_allowed = false;
            while let Some(at) = allowed.next_if(|&at| at <= index) {
                is_allowed = text[at..index].chars().all(|c| Kind::of(c) == Kind::Invisible);
            }
            while forced.next_if(|&at| at < index).is_some() {}
            match forced.peek() == Some(&index) {
                true if is_allowed => Start::Allowed,
                true => Start::Forced,
                false => Start::Never,
            }
        }));
    }

    fn add_lines(
        &self,
        shaper: &mut Shaper,
        metrics: Metrics,
        paragraph: &Paragraph<'_>,
        width: f32,
        out: &mut Arrangement,
    ) -> Result<()> {
        let (clusters, count) = (&self.whole.clusters, self.whole.clusters.len());
        let byte = |cluster: usize| {
            clusters.get(cluster).map_or(paragraph.range.end, |c| c.start as usize)
        };
        let is_blank = |cluster: &&Cluster| matches!(cluster.kind, Kind::Space | Kind::Tab);
        let (mut first, mut from) = (0, paragraph.range.start);
        loop {
            let mut next = self.line_end(metrics, first, count, width + SLACK);
            // Trailing spaces at the end of a paragraph are kept if they fit.
            let mut keeps_spaces = next == count;
            let mut has_hyphen = true;
            for attempt in 0.. {
                let line = &clusters[first..next];
                let tail =
                    line.iter().rposition(|c| c.kind == Kind::Ink).map_or(0, |last| last + 1);
                let blanks = line[tail..].iter().skip_while(|cluster| !is_blank(cluster)).count();
                let end = if keeps_spaces { next } else { next - blanks };
                let to = if end == first && !keeps_spaces { from } else { byte(end) };
                let is_hyphenated = has_hyphen
                    && next < count
                    && blanks == 0
                    && paragraph.text[from..to].ends_with('\u{AD}')
                    && shaper.chain.own_letter('-').is_some();
                if out.add_line(shaper, metrics, paragraph, from..to, is_hyphenated)? <= width {
                    break;
                }
                if !std::mem::take(&mut keeps_spaces) || blanks == 0 {
                    let inks = clusters[first..end].iter().rposition(|c| c.kind == Kind::Ink);
                    // Halving bounds the attempts for a font whose lines get much wider when they are reshaped.
                    let last = first + inks.unwrap_or(0) / if attempt < 8 { 1 } else { 2 };
                    let shorter = self.line_end(metrics, first, last, width + SLACK);
                    if shorter >= next && !is_hyphenated {
                        break;
                    }
                    // The hyphen is dropped only as a last resort.
                    (has_hyphen, next) = (shorter < next, shorter.min(next));
                }
                out.remove_last_line();
            }
            first = next + clusters[next..].iter().take_while(is_blank).count();
            from = byte(first);
            if first == count {
                return Ok(());
            }
        }
    }

    /// The first cluster of the next line, when this line must fit in `width` and end before the cluster `stop`.
    fn line_end(&self, metrics: Metrics, first: usize, stop: usize, width: f32) -> usize {
        let (mut pen, mut has_ink, mut has_any) = (0.0, false, false);
        let (mut allowed, mut forced) = (None, None);
        for (index, cluster) in self.whole.clusters.iter().enumerate().skip(first) {
            let (is_ink, start) = (cluster.kind == Kind::Ink, self.starts[index]);
            if has_ink && start == Start::Allowed {
                allowed = Some(index);
            }
            if has_any && start >= Start::Forced {
                forced = Some(index);
            }
            pen += if has_any { cluster.gap_before } else { 0.0 };
            pen = if cluster.kind == Kind::Tab {
                metrics.next_tab_stop(pen)
            } else {
                pen + cluster.advance
            };
            if is_ink
                && (pen > width || index >= stop)
                && let Some(end) = allowed.or(forced)
            {
                return end;
            }
            has_ink |= is_ink;
            has_any |= cluster.kind != Kind::Invisible;
        }
        self.whole.clusters.len()
    }
}

/// Whether the text ends in a minus sign. Only a hyphen inside a word is a break opportunity.
fn ends_in_sign(text: &str) -> bool {
    text.strip_suffix('-')
        .is_some_and(|rest| !rest.ends_with(|c: char| c.is_alphanumeric() || c == '-'))
}

/// The text with a newline after each wrapped line but the last.
pub(super) fn with_line_ends(text: &str, wrapped: &Arrangement) -> String {
    let mut joined = String::with_capacity(text.len() + wrapped.lines.len());
    for (number, line) in wrapped.lines.iter().enumerate() {
        let own = &text[line.range.clone()];
        joined.extend((number > 0).then_some('\n'));
        // The line becomes its own paragraph, so a direction mark must preserve its base direction.
        if (unicode_bidi::get_base_direction_full(own) == Direction::Rtl) != line.is_right_to_left {
            joined.push(if line.is_right_to_left { '\u{200F}' } else { '\u{200E}' });
        }
        match own.strip_suffix('\u{AD}') {
            Some(word) if line.is_hyphenated => joined.extend([word, "-"]),
            _ => joined.push_str(own),
        }
    }
    joined
}

/// The byte indices of Unicode's line break opportunities.
fn allowed_breaks(text: &str) -> impl Iterator<Item = usize> {
    let has_no_spaces = |c: char| break_property(c.into()) == BreakClass::ComplexContext;
    let by_words = text.contains(has_no_spaces).then(|| breaks_by_dictionary(text)).flatten();
    let by_rules = by_words.is_none().then(|| linebreaks(text).map(|(at, _)| at));
    by_words.into_iter().flatten().chain(by_rules.into_iter().flatten())
}

#[cfg(feature = "dictionaries")]
fn breaks_by_dictionary(text: &str) -> Option<Vec<usize>> {
    let segmenter = icu_segmenter::LineSegmenter::new_dictionary(Default::default());
    Some(segmenter.segment_str(text).collect())
}

#[cfg(not(feature = "dictionaries"))]
fn breaks_by_dictionary(_: &str) -> Option<Vec<usize>> {
    static WARNING: std::sync::Once = std::sync::Once::new();
    WARNING.call_once(|| {
        log::warn!("Thai, Lao, Khmer and Burmese need cna-llgl's cargo feature `dictionaries` to wrap between words");
    });
    None
}

//! The extent of ID3v1, ID3v2, APE and Lyrics3 tags, which taggers add to files of any format.
//! Their contents are never read, so a malformed one does no harm.

use super::source::{Source, little_endian};
use crate::error::Result;

const ID3V1_BYTES: u64 = 128;
/// The "TAG+" block, which comes before an ID3v1 tag.
const ENHANCED_BYTES: u64 = 227;
const APE_HEADER_BYTES: u64 = 32;
/// A Lyrics3 v2 tag has a length of six digits.
const MAX_LYRICS_BYTES: u64 = 1_000_000;

/// The length of the ID3v2 tag whose header, "ID3", or footer, "3DI", is at `at`.
fn id3v2_bytes(source: &mut Source, at: u64, signature: &[u8; 3]) -> Result<Option<u64>> {
    let Some(header) = source.array::<10>(at)? else { return Ok(None) };
    let (version, flags, size) = (header[3], header[5], &header[6..]);
    let is_tag = header.starts_with(signature)
        && (2..=4).contains(&version)
        && header[4] == 0
        && size.iter().all(|&byte| byte < 0x80);
    let footer = if version == 4 && flags & 0x10 != 0 { 10 } else { 0 };
    let size = size.iter().fold(0, |size, &byte| size << 7 | u64::from(byte));
    Ok(is_tag.then_some(10 + size + footer))
}

pub(super) fn is_id3v2(source: &mut Source, at: u64) -> Result<bool> {
    Ok(id3v2_bytes(source, at, b"ID3")?.is_some_and(|bytes| at + bytes <= source.end))
}

/// The length of the items and the footer, and the flags, of an APE tag's header or footer.
fn ape(source: &mut Source, at: u64) -> Result<Option<(u64, u64)>> {
    let header = source.array::<32>(at)?.filter(|header| header.starts_with(b"APETAGEX"));
    Ok(header.map(|header| (little_endian(&header[12..16]), little_endian(&header[20..24]))))
}

/// Where the tag that starts at `at` ends.
fn end_of(source: &mut Source, at: u64) -> Result<Option<u64>> {
    const IS_HEADER: u64 = 1 << 29;
    let end = if let Some(bytes) = id3v2_bytes(source, at, b"ID3")? {
        Some(at + bytes)
    } else if let Some((bytes, flags)) = ape(source, at)? {
        Some(at + APE_HEADER_BYTES + if flags & IS_HEADER != 0 { bytes } else { 0 })
    } else if source.has(at, b"TAG+")? && source.has(at + ENHANCED_BYTES, b"TAG")? {
        Some(at + ENHANCED_BYTES + ID3V1_BYTES)
    } else if source.has(at, b"TAG")? {
        Some(at + ID3V1_BYTES)
    } else if source.has(at, b"LYRICSBEGIN")? {
        let closing = source.find(at..at + MAX_LYRICS_BYTES + 7, b"L", |source, at| {
            Ok(matches!(source.bytes(at, 9)?, b"LYRICS200" | b"LYRICSEND"))
        })?;
        closing.map(|closing| closing + 9)
    } else {
        None
    };
    Ok(end.filter(|&end| end <= source.end))
}

/// The first offset from `at` on that is not in a tag.
pub(super) fn skip(source: &mut Source, mut at: u64) -> Result<u64> {
    while let Some(end) = end_of(source, at)? {
        at = end;
    }
    Ok(at)
}

/// The offset of the tag at the end of the source.
fn start_of_last(source: &mut Source) -> Result<Option<u64>> {
    const HAS_HEADER: u64 = 1 << 31;
    const MAX_LYRICS_V1_BYTES: u64 = 5120;
    let end = source.end;
    // An offset before the start maps to the end, where nothing matches.
    let back = |bytes: u64| end.checked_sub(bytes).unwrap_or(end);
    let start = if let Some((bytes, flags)) = ape(source, back(APE_HEADER_BYTES))? {
        back(bytes + if flags & HAS_HEADER != 0 { APE_HEADER_BYTES } else { 0 })
    } else if let Some(bytes) = id3v2_bytes(source, back(10), b"3DI")? {
        back(bytes)
    } else if source.has(back(9), b"LYRICS200")? {
        let digits = std::str::from_utf8(source.bytes(back(15), 6)?).unwrap_or_default();
        let start = digits.parse().map_or(end, |bytes: u64| back(bytes + 15));
        if source.has(start, b"LYRICSBEGIN")? { start } else { end }
    } else if source.has(back(9), b"LYRICSEND")? {
        let range = end.saturating_sub(MAX_LYRICS_V1_BYTES)..end;
        source.find(range, b"L", |source, at| source.has(at, b"LYRICSBEGIN"))?.unwrap_or(end)
    } else if source.has(back(ID3V1_BYTES), b"TAG")? {
        let enhanced = back(ID3V1_BYTES + ENHANCED_BYTES);
        if source.has(enhanced, b"TAG+")? { enhanced } else { back(ID3V1_BYTES) }
    } else {
        end
    };
    Ok((start < end).then_some(start))
}

/// Moves the source's end to before its trailing tags. Samples can spell "TAG" too, so a demuxer that knows that
/// its data continues may extend the end again.
pub(super) fn cut_trailing(source: &mut Source) -> Result<()> {
    while let Some(start) = start_of_last(source)? {
        source.end = start;
    }
    Ok(())
}

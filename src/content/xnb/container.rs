//! The XNB header, and LZX and LZ4 decompression of the body.

use std::borrow::Cow;

use lzxd::{Lzxd, WindowSize};

use crate::error::{Error, Result, bail, ensure, error};
use crate::fallible::{try_with_capacity, try_zeroed};
use crate::file;
use crate::unwind::catch_panic;

pub(in crate::content) const SIGNATURE: &[u8] = b"XNB";
const MAX_BODY_BYTES: usize = 1 << 30;
const LZX: u8 = 0x80;
const LZ4: u8 = 0x40;
const LZX_FRAME_BYTES: usize = 0x8000;

pub(super) struct Container<'a> {
    /// 3 from XNA 3.0, 4 from XNA 3.1, and 5 from XNA 4.0 and MonoGame.
    pub version: u8,
    /// Xbox 360 files have big-endian texels, vertices and samples.
    pub is_for_xbox: bool,
    pub body: Cow<'a, [u8]>,
}

pub(super) fn open(bytes: &[u8]) -> Result<Container<'_>> {
    file::check_content(bytes)?;
    ensure!(bytes.starts_with(SIGNATURE), Content, "this is not an XNB file");
    let &[_, _, _, platform, version, flags, a, b, c, d, ..] = bytes else {
        bail!(Content, "the XNB file is truncated in its header");
    };
    if !matches!(version, 3..=5) {
        return Err(unsupported_version(version));
    }
    let length = u32::from_le_bytes([a, b, c, d]) as usize;
    ensure!(
        length <= bytes.len(),
        Content,
        "the XNB file is truncated: it has {} of its {length} bytes",
        bytes.len()
    );
    let body = if flags & (LZX | LZ4) == 0 {
        // FNA and MonoGame ignore an uncompressed file's length field, so some tools write one that is too small.
        bytes[10..].into()
    } else {
        let Some((size, packed)) = bytes.get(10..length).and_then(<[u8]>::split_first_chunk) else {
            bail!(Content, "the XNB file is truncated in its header");
        };
        let size = u32::from_le_bytes(*size) as usize;
        ensure!(
            size <= MAX_BODY_BYTES,
            OutOfRange,
            "an XNB file that unpacks to {size} bytes is over the limit of {MAX_BODY_BYTES}"
        );
        if flags & LZX != 0 { unpack_lzx(packed, size)? } else { unpack_lz4(packed, size)? }.into()
    };
    Ok(Container { version, is_for_xbox: platform == b'x', body })
}

pub(super) fn unsupported_version(version: u8) -> Error {
    error!(
        Unsupported,
        "XNB version {version} is not supported, only 4 (XNA 3.1), 5, and effects of version 3; build \
         the content again"
    )
}

fn check_unpacked(method: &str, found: usize, size: usize) -> Result<()> {
    ensure!(
        found == size,
        Content,
        "the {method} data is damaged or truncated: it has {found} of the file's {size} bytes"
    );
    Ok(())
}

fn unpack_lz4(packed: &[u8], size: usize) -> Result<Vec<u8>> {
    // A byte of LZ4 data expands to at most 255 bytes.
    check_unpacked("LZ4", size.min(packed.len().saturating_mul(255)), size)?;
    let mut body: Vec<u8> = try_zeroed(size)?;
    let found = lz4_flex::block::decompress_into(packed, &mut body)
        .map_err(|e| error!(Content, "the LZ4 data is damaged or truncated: {e}").caused_by(e))?;
    check_unpacked("LZ4", found, size).map(|()| body)
}

/// Iterates over each frame's bytes and its decompressed size, which is 32 KiB unless the frame starts with 0xFF
/// and an explicit size.
fn lzx_frames(mut rest: &[u8]) -> impl Iterator<Item = (&[u8], usize)> + Clone {
    let number = |high: u8, low: u8| usize::from(u16::from_be_bytes([high, low]));
    std::iter::from_fn(move || {
        let (size, length, after) = match *rest {
            [0xFF, a, b, c, d, ref after @ ..] => (number(a, b), number(c, d), after),
            [c, d, ref after @ ..] => (LZX_FRAME_BYTES, number(c, d), after),
            _ => return None,
        };
        let frame;
        (frame, rest) = after.split_at_checked(length)?;
        (length > 0 && (1..=LZX_FRAME_BYTES).contains(&size)).then_some((frame, size))
    })
}

fn unpack_lzx(packed: &[u8], size: usize) -> Result<Vec<u8>> {
    let frames = lzx_frames(packed);
    check_unpacked("LZX", frames.clone().map(|frame| frame.1).sum(), size)?;
    let (mut body, mut decoder): (Vec<u8>, _) =
        (try_with_capacity(size)?, Lzxd::new(WindowSize::KB64));
    catch_panic("the LZX data is damaged", || {
        for (frame, size) in frames {
            let unpacked = decoder.decompress_next(frame, size);
            body.extend_from_slice(
                unpacked
                    .map_err(|e| error!(Content, "the LZX data is damaged: {e}").caused_by(e))?,
            );
        }
        Ok(())
    })?;
    check_unpacked("LZX", body.len(), size).map(|()| body)
}

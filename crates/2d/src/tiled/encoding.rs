//! A layer's cells in each of Tiled's encodings.

use std::borrow::Cow;
use std::io::Read;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use cna_llgl::anyhow::{Context, Result, anyhow, bail, ensure};

use crate::document::Node;

pub(super) fn from_base64(text: &str) -> Result<Vec<u8>> {
    let config =
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    let text: String = text.split_ascii_whitespace().collect();
    let bytes = GeneralPurpose::new(&base64::alphabet::STANDARD, config).decode(text);
    bytes.context("its data is not valid Base64")
}

/// The `count` global tile ids in `data`, which is of `layer` or of one of its chunks.
pub(super) fn decode<'a>(layer: &Node, data: &'a Node, count: usize) -> Result<Cow<'a, [u32]>> {
    let not_an_id =
        |value: &dyn std::fmt::Display| anyhow!("its data has {value}, and not a tile id");
    let ids: Cow<'a, [u32]> = match (data, layer.text("encoding")) {
        (Node::Cells(ids), _) => ids.into(),
        (Node::List(items), _) => {
            // A script that writes a map may have signed ids.
            let id = |item: &Node| match item.as_number() {
                Some(id) if f64::from(id as i32) == id => Ok(id as i32 as u32),
                Some(id) if f64::from(id as u32) == id => Ok(id as u32),
                _ => Err(not_an_id(item)),
            };
            items.iter().map(id).collect::<Result<_>>()?
        }
        (Node::Text(text), "base64") => {
            let bytes = unpack(from_base64(text)?, layer.text("compression"), 4 * count)?;
            ensure!(bytes.len() <= 4 * count, "its data has more than its {count} cells");
            bytes.as_chunks().0.iter().map(|&id| u32::from_le_bytes(id)).collect()
        }
        (Node::Text(text), "csv" | "") => {
            let id =
                |id: &str| id.trim().parse().map_err(|_| not_an_id(&Node::Text(id.to_owned())));
            text.trim().split_terminator(',').map(id).collect::<Result<_>>()?
        }
        (Node::Text(_), other) => bail!("the encoding {other:?} is unknown"),
        (other, _) => bail!("its data is {other}"),
    };
    ensure!(ids.len() == count, "its data has {} cells, and not {count}", ids.len());
    Ok(ids)
}

/// Stops just past `length` bytes.
fn unpack(packed: Vec<u8>, compression: &str, length: usize) -> Result<Vec<u8>> {
    let damaged = || format!("its {compression} data is damaged");
    let decoder: Box<dyn Read> = match compression {
        "" => return Ok(packed),
        // Tiled takes either under both names.
        "zlib" | "gzip" if packed.starts_with(b"\x1F\x8B") => {
            Box::new(flate2::read::GzDecoder::new(&*packed))
        }
        "zlib" | "gzip" => Box::new(flate2::read::ZlibDecoder::new(&*packed)),
        "zstd" => Box::new(ruzstd::StreamingDecoder::new(&*packed).with_context(damaged)?),
        other => bail!("the compression {other:?} is unknown"),
    };
    let mut bytes: Vec<u8> = Vec::new();
    decoder.take(length as u64 + 1).read_to_end(&mut bytes).with_context(damaged)?;
    Ok(bytes)
}

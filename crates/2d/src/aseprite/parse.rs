//! Parses the chunks of an Aseprite file. Unknown chunks are skipped.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use cna_llgl::Color;
use cna_llgl::anyhow::{Context, Result, bail, ensure};
use cna_llgl::glam::{IVec2, ivec2};

use super::AsepriteLayer;
use super::blend::BlendMode;
use super::input::Input;
use crate::atlas::builder::{SliceKey, Tag};
use crate::bitmap::MAX_SIDE;

pub(super) const FILE_MAGIC: u16 = 0xA5E0;
const FRAME_MAGIC: u16 = 0xF1FA;
const MAX_PIXELS: u64 = 1 << 28;
const MAX_GROUP_DEPTH: usize = 64;

#[derive(Default)]
pub(super) struct Document {
    pub size: IVec2,
    /// 1 for indexed pixels, 2 for grey ones and 4 for RGBA.
    pub pixel_bytes: usize,
    pub transparent_index: u8,
    /// Whether a group is flattened on its own, and has an opacity and a blend mode.
    pub composes_groups: bool,
    pub frames: Vec<Frame>,
    pub tilesets: HashMap<u32, Tileset>,
    pub tags: Vec<Tag>,
    pub slices: Vec<SliceKey>,
}

pub(super) struct Frame {
    pub seconds: f32,
    pub palette: Arc<[Color; 256]>,
    /// Keyed by layer index.
    pub cels: BTreeMap<usize, Cel>,
}

pub(super) struct Cel {
    pub position: IVec2,
    pub opacity: u8,
    pub z_index: i32,
    /// Linked cels share it.
    pub image: Arc<CelImage>,
}

pub(super) struct CelImage {
    /// In pixels, or in tiles.
    pub size: IVec2,
    pub bytes: Vec<u8>,
    /// For a tilemap, the bit masks of a tile's ID and of its horizontal, vertical and diagonal flips.
    pub tile_masks: Option<[u32; 4]>,
}

pub(super) struct Tileset {
    pub tile_size: IVec2,
    /// The tiles' pixels, stacked vertically. `None` if they are in an external file.
    pub bytes: Option<Vec<u8>>,
}

/// What a chunk of user data belongs to.
enum Owner {
    Other,
    Layer,
    /// The slice keys from this index onwards.
    Slice(usize),
}

struct Parser {
    document: Document,
    layers: Vec<AsepriteLayer>,
    /// The open groups, from the outermost.
    groups: Vec<usize>,
    has_layer_opacity: bool,
    has_new_palette: bool,
    palette: Arc<[Color; 256]>,
    cels: BTreeMap<usize, Cel>,
    owner: Owner,
    pixels: u64,
}

pub(super) fn parse(bytes: &[u8]) -> Result<(Document, Vec<AsepriteLayer>)> {
    let mut input = Input(bytes);
    let mut header = Input(&input.take(128)?[6..]);
    let frame_count = header.word()?;
    let size = ivec2(header.word()?.into(), header.word()?.into());
    let (depth, flags, default_milliseconds) = (header.word()?, header.dword()?, header.word()?);
    header.take(8)?;
    ensure!(frame_count > 0, "the file has no frames");
    ensure!(matches!(depth, 8 | 16 | 32), "the colour depth is {depth} bits, not 8, 16 or 32");
    ensure!(
        size.min_element() > 0 && size.max_element() <= MAX_SIDE,
        "the canvas of {size} pixels is outside the range of 1 to {MAX_SIDE} a side"
    );
    let mut parser = Parser {
        document: Document {
            size,
            pixel_bytes: usize::from(depth / 8),
            transparent_index: header.byte()?,
            composes_groups: flags & 2 != 0,
            ..Document::default()
        },
        layers: Vec::new(),
        groups: Vec::new(),
        has_layer_opacity: flags & 1 != 0,
        has_new_palette: false,
        palette: Arc::new([Color::TRANSPARENT; 256]),
        cels: BTreeMap::new(),
        owner: Owner::Other,
        pixels: 0,
    };
    for number in 0..frame_count {
        let frame = input.block().and_then(|frame| parser.frame(frame, default_milliseconds));
        frame.with_context(|| format!("frame {number}"))?;
    }
    Ok((parser.document, parser.layers))
}

impl Parser {
    fn frame(&mut self, mut input: Input<'_>, default_milliseconds: u16) -> Result<()> {
        ensure!(input.word()? == FRAME_MAGIC, "the frame header is corrupt");
        let (short_count, milliseconds, _) = (input.word()?, input.word()?, input.word()?);
        let count = Some(input.dword()?).filter(|&count| count > 0).unwrap_or(short_count.into());
        for _ in 0..count {
            let mut chunk = input.block()?;
            let owner = std::mem::replace(&mut self.owner, Owner::Other);
            match chunk.word()? {
                0x0004 => self.old_palette(chunk, 255).context("a palette"),
                0x0011 => self.old_palette(chunk, 63).context("a palette"),
                0x2004 => self.layer(chunk).context("a layer"),
                0x2005 => self.cel(chunk).context("a cel"),
                0x2018 => self.tags(chunk).context("the tags"),
                0x2019 => self.palette(chunk).context("a palette"),
                0x2020 => self.user_data(chunk, owner).context("user data"),
                0x2022 => self.slice(chunk).context("a slice"),
                0x2023 => self.tileset(chunk).context("a tileset"),
                _ => Ok(()),
            }?;
        }
        let milliseconds = if milliseconds > 0 { milliseconds } else { default_milliseconds };
        self.document.frames.push(Frame {
            seconds: f32::from(milliseconds) / 1000.0,
            palette: self.palette.clone(),
            cels: std::mem::take(&mut self.cels),
        });
        Ok(())
    }

    /// Counts `count` images against the file's pixel limit, and returns their number of pixels.
    fn count_pixels(&mut self, size: IVec2, count: u32) -> Result<usize> {
        let pixels = size.x as u64 * size.y as u64 * u64::from(count);
        self.pixels = self.pixels.saturating_add(pixels);
        ensure!(
            self.pixels <= MAX_PIXELS,
            "an image size of {size} takes the file over the limit of {MAX_PIXELS} pixels"
        );
        Ok(pixels as usize)
    }

    fn old_palette(&mut self, mut input: Input<'_>, brightest: u32) -> Result<()> {
        if self.has_new_palette {
            return Ok(());
        }
        let mut index: usize = 0;
        for _ in 0..input.word()? {
            index += usize::from(input.byte()?);
            // A count of 0 stands for 256.
            for _ in 0..=input.byte()?.wrapping_sub(1) {
                let [r, g, b] = input.array()?.map(|c| (u32::from(c) * 255 / brightest) as u8);
                if let Some(entry) = Arc::make_mut(&mut self.palette).get_mut(index) {
                    *entry = Color::rgb(r, g, b);
                }
                index += 1;
            }
        }
        Ok(())
    }

    fn palette(&mut self, mut input: Input<'_>) -> Result<()> {
        self.has_new_palette = true;
        let (_, first, last, _) = (input.dword()?, input.dword()?, input.dword()?, input.take(8)?);
        for index in first..=last.min(255) {
            let (flags, [r, g, b, a]) = (input.word()?, input.array()?);
            if flags & 1 != 0 {
                input.string()?;
            }
            Arc::make_mut(&mut self.palette)[index as usize] = Color::rgba(r, g, b, a);
        }
        Ok(())
    }

    fn layer(&mut self, mut input: Input<'_>) -> Result<()> {
        let (flags, kind, depth) = (input.word()?, input.word()?, usize::from(input.word()?));
        let (_, mode, opacity, _) = (input.take(4)?, input.word()?, input.byte()?, input.take(3)?);
        let name = input.string()?;
        ensure!(self.layers.len() <= u16::MAX.into(), "there are over {} layers", u16::MAX);
        ensure!(depth <= self.groups.len(), "{name:?} is in a group that is missing");
        ensure!(
            depth < MAX_GROUP_DEPTH,
            "{name:?} is nested past the limit of {MAX_GROUP_DEPTH} groups"
        );
        self.groups.truncate(depth);
        let (is_group, is_background) = (kind == 1, flags & 8 != 0);
        let blends = !is_background && (!is_group || self.document.composes_groups);
        self.layers.push(AsepriteLayer {
            user_data: String::new(),
            is_visible: flags & 1 != 0,
            is_group,
            group: self.groups.last().copied(),
            is_background,
            is_reference: flags & 64 != 0,
            blend_mode: BlendMode::from_number(if blends { mode } else { 0 })
                .with_context(|| format!("{name:?} has the unknown blend mode {mode}"))?,
            opacity: if blends && self.has_layer_opacity { opacity } else { u8::MAX },
            tileset: (kind == 2).then(|| input.dword()).transpose()?,
            name,
        });
        self.groups.extend(is_group.then_some(self.layers.len() - 1));
        self.owner = Owner::Layer;
        Ok(())
    }

    fn cel(&mut self, mut input: Input<'_>) -> Result<()> {
        let (layer, count) = (usize::from(input.word()?), self.layers.len());
        ensure!(layer < count, "the cel belongs to layer {layer}, but there are {count} layers");
        let (position, opacity) = (ivec2(input.short()?, input.short()?), input.byte()?);
        let (kind, z_index, _) = (input.word()?, input.short()?, input.take(5)?);
        let image = if kind == 1 {
            let frame = usize::from(input.word()?);
            let cel = self.document.frames.get(frame).and_then(|frame| frame.cels.get(&layer));
            let cel =
                cel.with_context(|| format!("the cel is linked to a missing cel of frame {frame}"));
            cel?.image.clone()
        } else {
            Arc::new(self.cel_image(input, kind)?)
        };
        self.cels.insert(layer, Cel { position, opacity, z_index, image });
        Ok(())
    }

    fn cel_image(&mut self, mut input: Input<'_>, kind: u16) -> Result<CelImage> {
        let size = ivec2(input.word()?.into(), input.word()?.into());
        let (count, pixel_bytes) = (self.count_pixels(size, 1)?, self.document.pixel_bytes);
        let (bytes, tile_masks) = match kind {
            0 => (input.take(count * pixel_bytes)?.to_vec(), None),
            2 if count == 0 => (Vec::new(), None),
            2 => (input.inflate(count * pixel_bytes)?, None),
            3 => {
                let bits = input.word()?;
                ensure!(bits == 32, "the tilemap has {bits} bits a tile, not 32");
                let masks = [input.dword()?, input.dword()?, input.dword()?, input.dword()?];
                input.take(10)?;
                (input.inflate(count * 4)?, Some(masks))
            }
            _ => bail!("the cel type {kind} is unknown"),
        };
        Ok(CelImage { size, bytes, tile_masks })
    }

    fn tags(&mut self, mut input: Input<'_>) -> Result<()> {
        let (count, _) = (input.word()?, input.take(8)?);
        for _ in 0..count {
            let (first, last) = (usize::from(input.word()?), usize::from(input.word()?));
            let (direction, repeats, _) = (input.byte()?, input.word()?, input.take(10)?);
            self.document.tags.push(Tag {
                name: input.string()?,
                first,
                last,
                is_reversed: matches!(direction, 1 | 3),
                is_ping_pong: matches!(direction, 2 | 3),
                repeats: repeats.into(),
            });
        }
        Ok(())
    }

    fn slice(&mut self, mut input: Input<'_>) -> Result<()> {
        let (count, flags, _) = (input.dword()?, input.dword()?, input.dword()?);
        let name = input.string()?;
        ensure!(
            count <= u16::MAX.into(),
            "{name:?} has {count} keys, and the limit is {}",
            u16::MAX
        );
        self.owner = Owner::Slice(self.document.slices.len());
        for _ in 0..count {
            self.document.slices.push(SliceKey {
                name: name.clone(),
                user_data: String::new(),
                first_frame: input.dword()? as usize,
                bounds: input.rectangle()?,
                center: (flags & 1 != 0).then(|| input.rectangle()).transpose()?,
                pivot: match flags & 2 {
                    0 => None,
                    _ => Some(ivec2(input.long()?, input.long()?).as_vec2()),
                },
            });
        }
        Ok(())
    }

    fn user_data(&mut self, mut input: Input<'_>, owner: Owner) -> Result<()> {
        let text = if input.dword()? & 1 != 0 { input.string()? } else { String::new() };
        match (owner, self.layers.last_mut()) {
            (Owner::Layer, Some(layer)) => layer.user_data = text,
            (Owner::Slice(first), _) => {
                self.document.slices[first..]
                    .iter_mut()
                    .for_each(|key| key.user_data = text.clone());
            }
            _ => {}
        }
        Ok(())
    }

    fn tileset(&mut self, mut input: Input<'_>) -> Result<()> {
        let (id, flags, count) = (input.dword()?, input.dword()?, input.dword()?);
        let tile_size = ivec2(input.word()?.into(), input.word()?.into());
        let (_, name) = (input.take(16)?, input.string()?);
        ensure!(
            tile_size.min_element() > 0 && tile_size.max_element() <= MAX_SIDE,
            "the tiles of {name:?} are {tile_size} pixels, outside the range 1 to {MAX_SIDE}"
        );
        input.take(if flags & 1 != 0 { 8 } else { 0 })?;
        let mut bytes: Option<Vec<u8>> = None;
        if flags & 2 != 0 {
            input.dword()?;
            bytes = Some(
                input.inflate(self.count_pixels(tile_size, count)? * self.document.pixel_bytes)?,
            );
        }
        self.document.tilesets.insert(id, Tileset { tile_size, bytes });
        Ok(())
    }
}

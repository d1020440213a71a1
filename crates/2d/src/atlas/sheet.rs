//! The JSON sheets of Aseprite and TexturePacker, and lists of loose images.

use std::collections::HashMap;

use cna_llgl::Rectangle;
use cna_llgl::anyhow::{Context, Result, bail, ensure};
use cna_llgl::content::AssetFile;
use cna_llgl::glam::{IVec2, Vec2, ivec2};

use super::builder::{AtlasBuilder, SliceKey, Tag};
use crate::bitmap::{Bitmap, MAX_SIDE};
use crate::document::Node;

const MAX_RELATED_SHEETS: usize = 1024;

pub(super) fn read(file: &AssetFile<'_>) -> Result<AtlasBuilder> {
    let (sheet, mut atlas) = (Node::read_json(file)?, AtlasBuilder::default());
    let meta = sheet.get("meta");
    if !meta.list("slices")?.is_empty() {
        atlas.expect_slices();
    }
    if sheet.has("frames") {
        add_page(&mut atlas, file, meta.text("image"), &sheet)?;
    } else if sheet.has("textures") {
        for page in sheet.list("textures")? {
            add_page(&mut atlas, file, page.text("image"), page)?;
        }
    } else if sheet.has("images") {
        for name in sheet.list("images")?.iter().map(Node::as_text) {
            let bitmap = Bitmap::read(file, name)?;
            atlas.add_frame(name.to_owned(), &bitmap, IVec2::ZERO, bitmap.size)?;
        }
    } else {
        bail!("the file is not a sprite sheet: it has no `frames`, `textures` or `images`");
    }

    let related = meta.list("related_multi_packs")?;
    ensure!(
        related.len() <= MAX_RELATED_SHEETS,
        "{} related sheets are over the limit of {MAX_RELATED_SHEETS}",
        related.len()
    );
    for name in related.iter().map(Node::as_text) {
        let mut add = || {
            let other = file.open(name)?;
            let sheet = Node::read_json(&other)?;
            add_page(&mut atlas, &other, sheet.get("meta").text("image"), &sheet)
        };
        add().with_context(|| format!("the related sheet {name:?}"))?;
    }

    add_named_animations(&mut atlas, sheet.get("animations"))?;
    for tag in meta.list("frameTags")? {
        let name = tag.text("name");
        atlas.add_tag(&read_tag(tag).with_context(|| format!("the tag {name:?}"))?)?;
    }
    for slice in meta.list("slices")? {
        for key in slice.list("keys")? {
            let key = read_slice_key(slice, key);
            atlas
                .add_slice(&key.with_context(|| format!("the slice {:?}", slice.text("name")))?)?;
        }
    }
    Ok(atlas)
}

/// Aseprite may write an absolute path from the artist's machine, or no path.
fn read_image(file: &AssetFile<'_>, name: &str) -> Result<Bitmap> {
    let last_step = |path: &str| path.rsplit(['/', '\\']).next().unwrap_or(path).to_owned();
    if name.is_empty() {
        let own = last_step(&file.name());
        let stem = own.rsplit_once('.').map_or(&*own, |parts| parts.0);
        return Bitmap::read(file, &format!("{stem}.png"));
    }
    let is_absolute = name.starts_with(['/', '\\']) || name.contains(':');
    Bitmap::read(file, &if is_absolute { last_step(name) } else { name.to_owned() })
}

fn add_page(
    atlas: &mut AtlasBuilder,
    file: &AssetFile<'_>,
    image: &str,
    page: &Node,
) -> Result<()> {
    let frames: Vec<(&str, &Node)> = match page.get("frames") {
        Node::Record(fields) => fields.iter().map(|(name, frame)| (&**name, frame)).collect(),
        _ => page.list("frames")?.iter().map(|frame| (frame.text("filename"), frame)).collect(),
    };
    let image = read_image(file, image)?;
    frames.into_iter().try_for_each(|(name, frame)| {
        add_frame(atlas, &image, name, frame).with_context(|| format!("the frame {name:?}"))
    })
}

fn add_frame(atlas: &mut AtlasBuilder, image: &Bitmap, name: &str, frame: &Node) -> Result<()> {
    ensure!(
        !frame.has("triangles"),
        "polygon packing is not supported; export the sheet with the trim mode Trim"
    );
    let area = frame.get("frame").to_rectangle().context("`frame`")?;
    let bitmap = if area.is_empty() {
        Bitmap::transparent(IVec2::ONE)
    } else if frame.flag_or("rotated", false)? {
        // The frame is stored rotated 90° clockwise, but its size is the unrotated one.
        let turned = Rectangle::new(area.x, area.y, area.height, area.width);
        image.checked_part(turned)?.rotated_counterclockwise()
    } else {
        image.checked_part(area)?
    };
    let (trim, size) = (frame.get("spriteSourceSize"), frame.get("sourceSize"));
    let place = |key: &str| trim.integer_or(key, -MAX_SIDE..=MAX_SIDE, 0);
    let side = |key: &str, default: i32| size.integer_or(key, 1..=MAX_SIDE, default);
    let offset = ivec2(place("x")?, place("y")?);
    let size = ivec2(side("w", bitmap.size.x)?, side("h", bitmap.size.y)?);

    let added = atlas.add_frame(name.to_owned(), &bitmap, offset, size)?;
    let pivot = read_pivot(frame, if frame.has("pivot") { "pivot" } else { "anchor" })?;
    added.pivot = pivot.unwrap_or_default() * size.as_vec2();
    if frame.has("duration") {
        added.seconds = frame.integer("duration", 0..=u32::MAX)? as f32 / 1000.0;
    }
    Ok(())
}

/// A pivot is optional, but one that is present must have both coordinates.
fn read_pivot(owner: &Node, key: &str) -> Result<Option<Vec2>> {
    let read = |pivot: &Node| {
        ensure!(pivot.has("x") && pivot.has("y"), "`x` or `y` is missing");
        pivot.vector_or(["x", "y"], Vec2::ZERO)
    };
    owner.has(key).then(|| read(owner.get(key)).with_context(|| format!("`{key}`"))).transpose()
}

fn add_named_animations(atlas: &mut AtlasBuilder, animations: &Node) -> Result<()> {
    let numbers = atlas.frames().iter().enumerate().map(|(at, frame)| (frame.name.clone(), at));
    let numbers: HashMap<String, usize> = numbers.collect();
    for (name, frames) in animations.fields() {
        let Node::List(frames) = frames else {
            bail!("the animation {name:?} is {frames}, not a list of frames");
        };
        let frames = frames.iter().map(|frame| {
            let number = numbers.get(&*super::composed(frame.as_text())).copied();
            number.with_context(|| format!("the animation {name:?} has the unknown frame {frame}"))
        });
        atlas.add_animation(name.clone(), frames.collect::<Result<_>>()?, None)?;
    }
    Ok(())
}

fn read_tag(tag: &Node) -> Result<Tag> {
    let (is_reversed, is_ping_pong) = match tag.text("direction") {
        "" | "forward" => (false, false),
        "reverse" => (true, false),
        "pingpong" => (false, true),
        "pingpong_reverse" => (true, true),
        other => {
            bail!("the direction {other:?} is not forward, reverse, pingpong or pingpong_reverse")
        }
    };
    Ok(Tag {
        name: tag.text("name").to_owned(),
        first: tag.integer("from", 0..=u32::MAX as usize)?,
        last: tag.integer("to", 0..=u32::MAX as usize)?,
        is_reversed,
        is_ping_pong,
        repeats: tag.integer_or("repeat", 0..=u16::MAX.into(), 0)?,
    })
}

fn read_slice_key(slice: &Node, key: &Node) -> Result<SliceKey> {
    Ok(SliceKey {
        name: slice.text("name").to_owned(),
        user_data: slice.text("data").to_owned(),
        first_frame: key.integer_or("frame", 0..=u32::MAX as usize, 0)?,
        bounds: key.get("bounds").to_rectangle()?,
        center: key.has("center").then(|| key.get("center").to_rectangle()).transpose()?,
        pivot: read_pivot(key, "pivot")?,
    })
}

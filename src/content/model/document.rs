//! A parsed glTF file, its buffers, and the memory that loading it may still spend.
//!
//! The `gltf` crate's validation and wrappers panic on some bad indices, so only its parser is
//! used, and every index goes through [`item`].

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use gltf::json::validation::{Checked, USize64};
use gltf::json::{self, Index};

use super::container::{parse_json, split};
use super::uri::Files;
use crate::error::{Result, bail, ensure, error};
use crate::file;

/// The most data that a model may unpack to: buffers, vertices, keys and texels together.
/// Its parsed JSON has the same limit again.
const MAX_UNPACKED_BYTES: usize = 4 << 30;

/// For each element that a sparse accessor replaces, in order, its number and that of its value.
pub(super) type SparsePlaces = Rc<Vec<[u32; 2]>>;

pub(super) struct Document<'a> {
    pub root: json::Root,
    files: Files,
    buffers: Vec<Cow<'a, [u8]>>,
    spent_bytes: Cell<usize>,
    /// By accessor. Many primitives may share one, so each is read once.
    pub sparse_places: RefCell<HashMap<usize, SparsePlaces>>,
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8], files: Files) -> Result<Self> {
        file::check_content(bytes)?;
        let (text, mut blob) = split(bytes)?;
        let root = parse_json(text)?;
        let (buffers, spent_bytes, sparse_places) = Default::default();
        let mut document = Self { root, files, buffers, spent_bytes, sparse_places };
        for index in 0..document.root.buffers.len() {
            let buffer = document.load_buffer(&document.root.buffers[index], &mut blob);
            document.buffers.push(buffer.map_err(|e| e.about(format_args!("buffer {index}")))?);
        }
        Ok(document)
    }

    fn load_buffer(
        &self,
        buffer: &json::Buffer,
        blob: &mut Option<&'a [u8]>,
    ) -> Result<Cow<'a, [u8]>> {
        let data: Cow<'a, [u8]> = match &buffer.uri {
            Some(uri) => self.fetch(uri)?.into(),
            None => {
                blob.take().ok_or_else(|| error!(Content, "it has no URI and no GLB chunk"))?.into()
            }
        };
        ensure!(
            data.len() >= size(buffer.byte_length),
            Content,
            "{} is truncated: it has {} of {} bytes",
            buffer.uri.as_deref().filter(|uri| !uri.starts_with("data:")).unwrap_or("its data"),
            data.len(),
            buffer.byte_length.0
        );
        Ok(data)
    }

    fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        let bytes = self.files.fetch(uri)?;
        self.spend::<u8>(bytes.len())?;
        Ok(bytes)
    }

    /// Accounts for `count` values, before they are allocated.
    pub fn spend<T>(&self, count: usize) -> Result<()> {
        let spent = self.spent_bytes.get().saturating_add(count.saturating_mul(size_of::<T>()));
        check_unpacked(spent)?;
        self.spent_bytes.set(spent);
        Ok(())
    }

    pub fn buffer_bytes(&self) -> usize {
        self.buffers.iter().map(|buffer| buffer.len()).sum()
    }

    /// A buffer view's bytes and stride.
    pub fn view(&self, index: Index<json::buffer::View>) -> Result<(&[u8], Option<usize>)> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        item(&self.root.buffers, view.buffer, "buffer")?;
        let buffer = &self.buffers[view.buffer.value()];
        let start = view.byte_offset.map_or(0, size);
        let range = start..start.saturating_add(size(view.byte_length));
        let bytes = buffer.get(range.clone()).ok_or_else(|| {
            let length = buffer.len();
            error!(Content, "buffer view {index} takes bytes {range:?} of a buffer of {length}")
        })?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride != 0)))
    }

    /// An image's file, still encoded.
    pub fn image(&self, image: &json::Image) -> Result<Cow<'_, [u8]>> {
        match (image.buffer_view, &image.uri) {
            (Some(view), _) => Ok(self.view(view)?.0.into()),
            (None, Some(uri)) => Ok(self.fetch(uri)?.into()),
            (None, None) => bail!(Content, "it has no URI and no buffer view"),
        }
    }
}

pub(super) fn check_unpacked(bytes: usize) -> Result<()> {
    ensure!(
        bytes <= MAX_UNPACKED_BYTES,
        OutOfRange,
        "the model unpacks to {bytes} bytes or more, over the limit of {MAX_UNPACKED_BYTES}"
    );
    Ok(())
}

/// Follows an index of the file.
pub(super) fn item<'a, T>(items: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T> {
    let count = items.len();
    (items.get(index.value()))
        .ok_or_else(|| error!(Content, "there is no {kind} {index}; the file has {count}"))
}

/// The value of one of glTF's enumerations.
pub(super) fn known<T: Copy>(value: &Checked<T>, what: &str) -> Result<T> {
    match *value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => bail!(Content, "its {what} is not one that glTF defines"),
    }
}

pub(super) fn size(value: USize64) -> usize {
    usize::try_from(value.0).unwrap_or(usize::MAX)
}

/// How a message names a part of the file.
pub(super) fn label(kind: &str, index: usize, name: &Option<String>) -> String {
    match name {
        Some(name) => format!("{kind} {index} ({name:?})"),
        None => format!("{kind} {index}"),
    }
}

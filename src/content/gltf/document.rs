//! A parsed glTF file, its buffers, and the memory budget for loading it.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::container::{MESHOPT, parse_json, require, split};
use super::fields::Fields;
use super::uri::Files;
use crate::error::{Error, Result, bail, ensure, error};
use crate::fallible::try_to_vec;
use crate::file;

/// The most memory that a model may decode to: buffers, vertices, keyframes and texels together. The same limit
/// applies separately to its parsed JSON.
const MAX_UNPACKED_BYTES: usize = 4 << 30;

/// A sparse accessor's entries as `[element index, value index]`, sorted.
pub(super) type SparseEntries = Rc<Vec<[u32; 2]>>;

pub(super) struct Document<'a> {
    json: serde_json::Value,
    files: Files,
    /// `None` for a meshopt fallback buffer, which has no data.
    buffers: Vec<Option<Cow<'a, [u8]>>>,
    /// Each meshopt buffer view, decompressed on first use.
    unpacked: Vec<OnceCell<Result<Vec<u8>>>>,
    spent_bytes: Cell<usize>,
    /// The sparse entries by accessor. Many primitives may share an accessor, so each is read once.
    pub sparse_entries: RefCell<HashMap<usize, SparseEntries>>,
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8], files: Files) -> Result<Self> {
        file::check_content(bytes)?;
        let (text, mut blob) = split(bytes)?;
        let json = parse_json(text)?;
        let count = |list: &str| Fields::new(&json).list(list).map(Iterator::count);
        let (unpacked, buffer_count) =
            (vec![OnceCell::new(); count("bufferViews")?], count("buffers")?);
        let (buffers, spent_bytes, sparse_entries) = Default::default();
        let mut document = Self { json, files, buffers, unpacked, spent_bytes, sparse_entries };
        for index in 0..buffer_count {
            let buffer = document.load_buffer(index, &mut blob);
            document.buffers.push(buffer.map_err(|e| e.about(format_args!("buffer {index}")))?);
        }
        Ok(document)
    }

    fn load_buffer(
        &self,
        index: usize,
        blob: &mut Option<&'a [u8]>,
    ) -> Result<Option<Cow<'a, [u8]>>> {
        let buffer = self.top().item("buffers", index, "buffer")?;
        let (uri, length) = (buffer.text("uri")?, buffer.required_index("byteLength")?);
        let is_fallback = match buffer.first_extension(&MESHOPT) {
            Some((_, meshopt)) => meshopt.flag("fallback", false)?,
            None => false,
        };
        // The `fallback` flag is optional, so in a meshopt model a buffer with no data also counts as a fallback.
        let has_no_data = uri.is_none() && (is_fallback || blob.is_none() && self.uses_meshopt());
        if has_no_data || is_fallback && cfg!(feature = "meshopt") {
            return Ok(None);
        }
        let data: Cow<'a, [u8]> = match uri {
            Some(uri) => self.fetch(uri)?.into(),
            None => {
                blob.take().ok_or_else(|| error!(Content, "it has no URI and no GLB chunk"))?.into()
            }
        };
        ensure!(
            data.len() >= length,
            Content,
            "{} is truncated: it has {} of {length} bytes",
            uri.filter(|uri| !uri.starts_with("data:")).unwrap_or("its data"),
            data.len()
        );
        Ok(Some(data))
    }

    /// Whether the model says that it uses meshopt.
    fn uses_meshopt(&self) -> bool {
        MESHOPT.iter().any(|name| self.uses(name))
    }

    pub fn uses(&self, extension: &str) -> bool {
        self.top().names("extensionsUsed", extension)
    }

    /// The file's top level.
    pub fn top(&self) -> Fields<'_> {
        Fields::new(&self.json)
    }

    pub fn accessor(&self, index: usize) -> Result<Fields<'_>> {
        self.top().item("accessors", index, "accessor")
    }

    fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        let bytes = self.files.fetch(uri)?;
        self.spend::<u8>(bytes.len())?;
        Ok(bytes)
    }

    /// Charges `count` values of `T` to the memory budget. Call it before allocating them.
    pub fn spend<T>(&self, count: usize) -> Result<()> {
        let spent = self.spent_bytes.get().saturating_add(count.saturating_mul(size_of::<T>()));
        check_unpacked(spent)?;
        self.spent_bytes.set(spent);
        Ok(())
    }

    /// The bytes left in the memory budget.
    #[cfg(feature = "draco")]
    pub fn remaining_budget(&self) -> usize {
        MAX_UNPACKED_BYTES - self.spent_bytes.get()
    }

    /// The total size of the buffers. meshopt can compress an index to a third of a byte, so its buffers count four
    /// times.
    pub fn buffer_bytes(&self) -> usize {
        let stored: usize = self.buffers.iter().flatten().map(|buffer| buffer.len()).sum();
        stored * if self.uses_meshopt() { 4 } else { 1 }
    }

    /// A buffer view's bytes and stride.
    pub fn view(&self, index: usize) -> Result<(&[u8], Option<usize>)> {
        let view = self.top().item("bufferViews", index, "buffer view")?;
        let read = || {
            let (buffer, length) =
                (view.required_index("buffer")?, view.required_index("byteLength")?);
            let is_stored = self.buffers.get(buffer).is_some_and(Option::is_some);
            let bytes = match view.first_extension(&MESHOPT) {
                Some((name, packed)) if cfg!(feature = "meshopt") || !is_stored => {
                    let unpack = || require(name).and_then(|()| self.unpack(packed, length));
                    self.unpacked[index].get_or_init(unpack).as_deref().map_err(Clone::clone)?
                }
                _ => self.stored(buffer, view.index("byteOffset")?.unwrap_or(0), length)?,
            };
            Ok((bytes, view.index("byteStride")?.filter(|&stride| stride != 0)))
        };
        read().map_err(|e: Error| e.about(format_args!("buffer view {index}")))
    }

    /// Unreachable in practice: [`require`] has already returned an error.
    #[cfg(not(feature = "meshopt"))]
    fn unpack(&self, _: Fields<'_>, _: usize) -> Result<Vec<u8>> {
        require(MESHOPT[0]).map(|()| Vec::new())
    }

    /// A range of a buffer's stored bytes, without decompression.
    pub fn stored(&self, buffer: usize, start: usize, length: usize) -> Result<&[u8]> {
        let count = self.buffers.len();
        let bytes = match self.buffers.get(buffer) {
            None => bail!(Content, "there is no buffer {buffer}; the file has {count}"),
            Some(None) => bail!(Content, "buffer {buffer} has no URI and no GLB chunk"),
            Some(Some(bytes)) => bytes,
        };
        let (range, whole) = (start..start.saturating_add(length), bytes.len());
        (bytes.get(range.clone()))
            .ok_or_else(|| error!(Content, "it needs bytes {range:?} of a buffer of {whole}"))
    }

    /// An image's file, still encoded.
    pub fn image(&self, image: Fields<'_>) -> Result<Vec<u8>> {
        match (image.index("bufferView")?, image.text("uri")?) {
            (Some(view), _) => {
                let bytes = self.view(view)?.0;
                self.spend::<u8>(bytes.len())?;
                try_to_vec(bytes)
            }
            (None, Some(uri)) => self.fetch(uri),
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

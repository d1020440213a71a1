//! Reads glTF accessors. All bounds are checked when an accessor is opened.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use super::document::{Document, SparseEntries};
use super::fields::{Fields, required};
use crate::error::{Result, bail, ensure};
use crate::fallible::{try_collect, try_with_capacity};

const MAX_COUNT: usize = 1 << 27;

/// An accessor's element type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Type {
    Scalar,
    Vec2,
    Vec3,
    Vec4,
    Mat2,
    Mat3,
    Mat4,
}

impl Type {
    fn of(source: Fields<'_>) -> Result<Self> {
        use Type::{Mat2, Mat3, Mat4, Scalar, Vec2, Vec3, Vec4};
        let names = [
            ("SCALAR", Scalar),
            ("VEC2", Vec2),
            ("VEC3", Vec3),
            ("VEC4", Vec4),
            ("MAT2", Mat2),
            ("MAT3", Mat3),
            ("MAT4", Mat4),
        ];
        required("type", source.choice("type", &names))
    }

    pub fn components(self) -> usize {
        [1, 2, 3, 4, 4, 9, 16][self as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum ComponentType {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl ComponentType {
    fn of(source: Fields<'_>) -> Result<Self> {
        use ComponentType::{F32, I8, I16, U8, U16, U32};
        let numbers = [(5120, I8), (5121, U8), (5122, I16), (5123, U16), (5125, U32), (5126, F32)];
        required("componentType", source.choice::<u32, Self>("componentType", &numbers))
    }

    pub fn size(self) -> usize {
        [1, 1, 2, 2, 4, 4][self as usize]
    }
}

pub(super) struct Accessor<'a> {
    index: usize,
    count: usize,
    component: ComponentType,
    components: usize,
    normalized: bool,
    /// The bytes from the first element on, and the stride. Without them, elements are zero.
    dense: Option<(&'a [u8], usize)>,
    /// The indices of the sparse elements, and the bytes of their values.
    sparse: Option<(SparseEntries, &'a [u8])>,
}

impl<'a> Accessor<'a> {
    /// Opens an accessor, which must have one of `types`.
    pub fn open(document: &'a Document<'_>, index: usize, types: &[Type]) -> Result<Self> {
        let source = document.accessor(index)?;
        let open = || {
            let (kind, count) = (Type::of(source)?, source.required_index("count")?);
            ensure!(types.contains(&kind), Content, "its type is {kind:?}, not one of {types:?}");
            ensure!(
                count <= MAX_COUNT,
                OutOfRange,
                "{count} elements are over the limit of {MAX_COUNT}"
            );
            let mut accessor = Self {
                index,
                count,
                component: ComponentType::of(source)?,
                components: kind.components(),
                normalized: source.flag("normalized", false)?,
                dense: None,
                sparse: None,
            };
            if let Some(view) = source.index("bufferView")? {
                let (bytes, stride) = document.view(view)?;
                let (offset, element) =
                    (source.index("byteOffset")?.unwrap_or(0), accessor.element_size());
                let stride = stride.unwrap_or(element);
                ensure!(
                    stride >= element,
                    Content,
                    "its stride of {stride} is less than its element size of {element}"
                );
                accessor.dense = Some((span(bytes, offset, count, stride, element)?, stride));
            }
            if source.object("sparse").exists() {
                accessor.read_sparse(document, source.object("sparse"))?;
            }
            Ok(accessor)
        };
        open().map_err(|e| e.about(format_args!("accessor {index}")))
    }

    /// Replaces the accessor's data with tightly packed bytes from the Draco decoder.
    #[cfg(feature = "draco")]
    pub fn with_data(self, bytes: &'a [u8]) -> Self {
        let element = self.element_size();
        Self { count: bytes.len() / element, dense: Some((bytes, element)), sparse: None, ..self }
    }

    pub fn layout(&self) -> (ComponentType, usize) {
        (self.component, self.components)
    }

    /// The sparse indices of an accessor that has no buffer view, whose other elements are all zero.
    pub fn sparse_only_entries(&self) -> Option<&[[u32; 2]]> {
        self.dense.is_none().then(|| self.sparse.as_ref().map_or(&[][..], |(entries, _)| entries))
    }

    /// Reads every component of every element, and checks that each is finite.
    pub fn all_finite(&self) -> Result<Vec<f32>> {
        let mut numbers: Vec<f32> = try_with_capacity(self.count * self.components)?;
        for index in 0..self.count {
            numbers.extend(self.finite::<4>(index)?.into_iter().take(self.components));
        }
        Ok(numbers)
    }

    fn read_sparse(&mut self, document: &'a Document<'_>, sparse: Fields<'_>) -> Result<()> {
        let count = sparse.required_index("count")?;
        let packed = |part: Fields<'_>, element: usize| {
            let view = document.view(part.required_index("bufferView")?)?.0;
            span(view, part.index("byteOffset")?.unwrap_or(0), count, element, element)
        };
        let index_size = ComponentType::of(sparse.object("indices"))?.size();
        let indices = packed(sparse.object("indices"), index_size)?;
        let values = packed(sparse.object("values"), self.element_size())?;
        let mut cache = document.sparse_entries.borrow_mut();
        if let Entry::Vacant(entry) = cache.entry(self.index) {
            document.spend::<[u32; 2]>(count)?;
            let parse = |(value, index): (usize, &[u8])| {
                let (index, count) = (unsigned(index), self.count);
                ensure!(
                    (index as usize) < count,
                    Content,
                    "sparse index {index} is out of range for {count} elements"
                );
                Ok([index, value as u32])
            };
            let mut entries = try_collect(indices.chunks_exact(index_size).enumerate().map(parse))?;
            entries.sort_unstable();
            entry.insert(Rc::new(entries));
        }
        self.sparse = Some((cache[&self.index].clone(), values));
        Ok(())
    }

    pub fn count(&self) -> usize {
        self.count
    }

    fn element_size(&self) -> usize {
        self.component.size() * self.components
    }

    /// The bytes of each component of an element; none, if it is an implied zero.
    fn element(&self, index: usize) -> Result<impl Iterator<Item = &'a [u8]>> {
        let (accessor, count) = (self.index, self.count);
        ensure!(index < count, Content, "accessor {accessor} has no element {index}, only {count}");
        let dense = || self.dense.map(|(bytes, stride)| &bytes[index * stride..]);
        let replaced = self.sparse.as_ref().and_then(|(entries, values)| {
            let position = entries.binary_search_by_key(&(index as u32), |entry| entry[0]).ok()?;
            Some(&values[entries[position][1] as usize * self.element_size()..])
        });
        let bytes = replaced.or_else(dense).unwrap_or_default();
        Ok(bytes.chunks_exact(self.component.size()).take(self.components))
    }

    /// Reads an element as floats. Components that the accessor lacks are 1.
    pub fn floats<const N: usize>(&self, index: usize) -> Result<[f32; N]> {
        let mut values = std::array::from_fn(|i| if i < self.components { 0.0 } else { 1.0 });
        for (value, bytes) in values.iter_mut().zip(self.element(index)?) {
            let bits = unsigned(bytes);
            let (number, max) = match self.component {
                ComponentType::I8 => (f32::from(bits as i8), 127.0),
                ComponentType::U8 => (bits as f32, 255.0),
                ComponentType::I16 => (f32::from(bits as i16), 32767.0),
                ComponentType::U16 => (bits as f32, 65535.0),
                ComponentType::U32 => (bits as f32, u32::MAX as f32),
                ComponentType::F32 => (f32::from_bits(bits), 1.0),
            };
            *value = if self.normalized && max > 1.0 { (number / max).max(-1.0) } else { number };
        }
        Ok(values)
    }

    /// Like [`floats`](Self::floats), but rejects NaN and infinity, for data in which they would affect other
    /// elements.
    pub fn finite<const N: usize>(&self, index: usize) -> Result<[f32; N]> {
        let values = self.floats::<N>(index)?;
        ensure!(
            values.iter().all(|value| value.is_finite()),
            Content,
            "element {index} of accessor {} is {values:?}, which is not finite",
            self.index
        );
        Ok(values)
    }

    pub fn integers<const N: usize>(&self, index: usize) -> Result<[u32; N]> {
        use ComponentType::{U8, U16, U32};
        ensure!(
            matches!(self.component, U8 | U16 | U32),
            Content,
            "accessor {} contains {:?}, not unsigned integers",
            self.index,
            self.component
        );
        let mut values = [0; N];
        for (value, bytes) in values.iter_mut().zip(self.element(index)?) {
            *value = unsigned(bytes);
        }
        Ok(values)
    }
}

/// The bytes of `count` elements that start `offset` into a view.
fn span(view: &[u8], offset: usize, count: usize, stride: usize, element: usize) -> Result<&[u8]> {
    let last = count.checked_sub(1);
    let length = last.map_or(0, |last| last.saturating_mul(stride).saturating_add(element));
    let range = offset..offset.saturating_add(length);
    match view.get(range.clone()) {
        Some(bytes) => Ok(bytes),
        None => bail!(Content, "it needs bytes {range:?} of a buffer view of {}", view.len()),
    }
}

fn unsigned(little_endian: &[u8]) -> u32 {
    little_endian.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}

//! The cursor that XNB type readers read from.

use std::fmt;
use std::rc::Rc;

use super::container::{Container, unsupported_version};
use super::object::{XnbObject, XnbReference, XnbValue};
use super::primitives::XnbPrimitive;
use super::readers::{Reader, XnbReaders};
use crate::error::{Result, bail, ensure, error};
use crate::fallible::try_with_capacity;

const MAX_READERS: usize = 4096;
const MAX_OBJECTS: usize = 1 << 22;
const MAX_DEPTH: usize = 64;

/// A cursor over an XNB file's data, which type readers read from: XNA's `ContentReader`.
///
/// Every method fails with [`Content`](crate::ErrorKind::Content) if the file is truncated, or has invalid data at
/// the cursor.
#[doc(alias = "ContentReader")]
pub struct XnbInput<'a> {
    rest: &'a [u8],
    pub(super) version: u8,
    pub(super) is_for_xbox: bool,
    /// The file's readers, each with its version.
    table: Rc<[(Reader, i32)]>,
    reader_version: i32,
    shared_count: usize,
    depth: usize,
    objects: usize,
    /// The number of vertices in all the buffers read so far.
    pub(super) vertices: usize,
}

#[allow(clippy::missing_errors_doc, reason = "the type's documentation has them")]
impl<'a> XnbInput<'a> {
    /// Reads the reader table, and also returns the number of shared resources.
    pub(super) fn open(file: &'a Container<'_>, readers: &XnbReaders) -> Result<(Self, usize)> {
        let mut input = Self {
            rest: &file.body,
            version: file.version,
            is_for_xbox: file.is_for_xbox,
            table: Rc::new([]),
            reader_version: 0,
            shared_count: 0,
            depth: 0,
            objects: 0,
            vertices: 0,
        };
        let count = input.seven_bit()?;
        ensure!(
            count <= MAX_READERS,
            OutOfRange,
            "{count} readers are over the limit of {MAX_READERS}"
        );
        let named = input.several(count, |input| Ok((input.text()?, input.read::<i32>()?)))?;
        let is_effect =
            |name: &str| name.starts_with("Microsoft.Xna.Framework.Content.EffectReader");
        if file.version == 3 && !matches!(named[..], [(name, _)] if is_effect(name)) {
            return Err(unsupported_version(3));
        }
        let found = readers.find_all(named.iter().map(|entry| entry.0))?;
        input.table = found.into_iter().zip(named.iter().map(|entry| entry.1)).collect();
        input.shared_count = input.seven_bit()?;
        let count = input.shared_count;
        Ok((input, count))
    }

    /// Reads a value that has no type prefix, as `ReadInt32`, `ReadString` and `ReadVector3` do.
    pub fn read<T: XnbPrimitive>(&mut self) -> Result<T> {
        T::read(self)
    }

    /// Reads an object that has a type prefix, as `ReadObject` does for a class.
    ///
    /// A struct is stored without the prefix, so [`read`](Self::read) it field by field.
    pub fn object<T: XnbValue>(&mut self) -> Result<T> {
        self.any_object()?.get()
    }

    /// Reads `count` raw bytes, as `ReadBytes` does.
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        let left = self.rest.len();
        self.rest.split_off(..count).ok_or_else(|| {
            error!(Content, "the XNB file is damaged or truncated: {count} bytes are needed, and {left} are left")
        })
    }

    /// Reads a list's 32-bit length, and rejects one that exceeds the number of bytes left.
    pub fn count(&mut self) -> Result<usize> {
        let count = self.read::<u32>()? as usize;
        self.check_count(count, 1).map(|()| count)
    }

    /// Reads a variable-length integer, as `Read7BitEncodedInt` does.
    #[doc(alias("Read7BitEncodedInt", "varint"))]
    pub fn seven_bit(&mut self) -> Result<usize> {
        let mut number = 0;
        for shift in (0..35).step_by(7) {
            let byte = self.read::<u8>()?;
            number |= usize::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        bail!(Content, "the XNB file is damaged: a 7-bit encoded integer is longer than 5 bytes")
    }

    /// Reads the name of another asset, as `ReadExternalReference` does, without loading it.
    pub fn reference(&mut self) -> Result<Option<XnbReference>> {
        Ok(Some(self.text()?).filter(|name| !name.is_empty()).map(|name| XnbReference(name.into())))
    }

    /// Reads the index of a shared resource, as `ReadSharedResource` does, or `None` for null.
    ///
    /// Shared resources are stored after the asset, so load the file as an [`Xnb`](super::Xnb) and pass the index
    /// to [`Xnb::shared`](super::Xnb::shared).
    pub fn shared(&mut self) -> Result<Option<usize>> {
        let (number, count) = (self.seven_bit()?, self.shared_count);
        ensure!(
            number <= count,
            Content,
            "it names shared resource {number}, and the file has {count}"
        );
        Ok(number.checked_sub(1))
    }

    /// The `TypeVersion` that the file records for the current reader.
    pub fn reader_version(&self) -> i32 {
        self.reader_version
    }

    pub(super) fn text(&mut self) -> Result<&'a str> {
        let length = self.seven_bit()?;
        str::from_utf8(self.bytes(length)?)
            .map_err(|e| error!(Content, "a string is not UTF-8: {e}").caused_by(e))
    }

    /// Reads a length-prefixed byte array.
    pub(super) fn counted_bytes(&mut self) -> Result<&'a [u8]> {
        let count = self.read::<u32>()?;
        self.bytes(count as usize)
    }

    pub(super) fn check_count(&self, count: usize, least_item_bytes: usize) -> Result<()> {
        let left = self.rest.len();
        ensure!(
            count <= left / least_item_bytes,
            Content,
            "the XNB file is damaged or truncated: {count} items do not fit in the {left} bytes that are left"
        );
        Ok(())
    }

    pub(super) fn count_objects(&mut self, count: usize) -> Result<()> {
        self.objects = self.objects.saturating_add(count);
        ensure!(
            self.objects <= MAX_OBJECTS,
            OutOfRange,
            "{} objects are over the limit of {MAX_OBJECTS}",
            self.objects
        );
        Ok(())
    }

    /// Reads `count` items. Each must take at least one byte, and counts towards the object limit.
    pub(super) fn several<T>(
        &mut self,
        count: usize,
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.check_count(count, 1)?;
        self.count_objects(count)?;
        let mut items: Vec<T> = try_with_capacity(count)?;
        for _ in 0..count {
            items.push(read(self)?);
        }
        Ok(items)
    }

    /// Reads a length-prefixed list of items.
    pub(super) fn counted<T>(
        &mut self,
        read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let count = self.count()?;
        self.several(count, read)
    }

    pub(super) fn any_object(&mut self) -> Result<XnbObject> {
        let (number, table) = (self.seven_bit()?, self.table.clone());
        let Some(index) = number.checked_sub(1) else { return Ok(XnbObject::default()) };
        let Some((reader, version)) = table.get(index) else {
            bail!(Content, "an object names reader {number}, and the file has {}", table.len());
        };
        ensure!(
            self.depth < MAX_DEPTH,
            OutOfRange,
            "objects are nested deeper than the limit of {MAX_DEPTH}"
        );
        let outer = (self.depth, self.reader_version);
        (self.depth, self.reader_version) = (self.depth + 1, *version);
        let object = reader.read(self);
        (self.depth, self.reader_version) = outer;
        object
    }

    pub(super) fn refuse_xbox(&self, what: &str) -> Result<()> {
        ensure!(
            !self.is_for_xbox,
            Unsupported,
            "{what} that was built for the Xbox 360 is not supported; build the content for Windows"
        );
        Ok(())
    }
}

impl fmt::Debug for XnbInput<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "XnbInput({} bytes left)", self.rest.len())
    }
}
